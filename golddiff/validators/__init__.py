"""Graders and proofs."""
