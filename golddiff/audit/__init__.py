"""Checks on a finished dataset, ours or another's."""
