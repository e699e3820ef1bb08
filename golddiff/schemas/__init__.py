"""Records, settings and the contracts of exported files."""
