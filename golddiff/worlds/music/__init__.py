"""Larkwave, a fictional streaming service."""
