"""Numbers, names and settings as words."""
