"""The one model client and the one agent loop."""
