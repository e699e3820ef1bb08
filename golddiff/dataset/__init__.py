"""Write and load a dataset folder."""
