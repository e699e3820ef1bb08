"""Worlds, tools, episodes and diffs. Knows no particular world."""
