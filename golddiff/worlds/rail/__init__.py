"""High-speed rail booking, a simulator of `multi_turn`."""
