"""The report: which blocks it has, and their order."""
