"""The proof of a conversation, turn by turn."""
