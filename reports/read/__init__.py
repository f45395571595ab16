"""The published tables, and the rows of them that may be shown."""
