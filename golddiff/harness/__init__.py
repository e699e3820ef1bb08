"""Run models on a dataset, and score them."""
