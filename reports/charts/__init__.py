"""Each picture, from rows."""
