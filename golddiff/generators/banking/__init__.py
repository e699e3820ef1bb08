"""Banking items: frames of text, filled with facts that are drawn first and answered by program."""
