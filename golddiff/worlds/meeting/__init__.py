"""Deskmate, the workplace app of a fictional company."""
