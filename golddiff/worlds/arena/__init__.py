"""Cinderspire, a fictional five-a-side battle game."""
