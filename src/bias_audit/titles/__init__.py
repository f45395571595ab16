"""Internal. Finds the item that a title means."""
