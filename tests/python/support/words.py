"""Printed text without the quotation marks around names, which test_problems.py checks."""


def unmarked(value):
    """Of a result, of text, or of every text in a document."""
    if isinstance(value, dict):
        return {key: unmarked(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(unmarked, value))
    if value is None or isinstance(value, int | float):
        return value
    return str(value).replace("“", "").replace("”", "")
