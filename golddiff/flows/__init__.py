"""Prefect flows and deployments. Wiring only."""
