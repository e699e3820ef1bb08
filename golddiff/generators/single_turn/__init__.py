"""Single-turn cases. A value is drawn first and its words come from it, so the gold is right by construction."""
