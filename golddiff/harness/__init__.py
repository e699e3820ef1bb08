"""Run and score models."""
