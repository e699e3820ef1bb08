"""Fill a world in key order and compose its tasks."""
