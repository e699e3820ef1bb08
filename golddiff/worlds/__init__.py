"""Built-in worlds, found through the `golddiff.worlds` entry points."""
