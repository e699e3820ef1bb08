"""Electricity bills, a simulator of `multi_turn`."""
