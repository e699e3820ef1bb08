"""Grade a banking reply by its checks, and prove that those checks tell right from wrong."""
