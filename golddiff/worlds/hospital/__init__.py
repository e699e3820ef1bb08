"""Hospital registration, a simulator of `multi_turn`."""
