"""Shared bikes, a simulator of `multi_turn`."""
