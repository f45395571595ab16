"""When a label that was typed or stored is one of ours. The macro label_key() says the same in SQL."""

import re
from functools import lru_cache

_ZERO_DECIMALS = re.compile(r"(?<![^+])(0|-?[1-9][0-9]*)\.0*(?![^+])")


@lru_cache(4096)
def label_key(label: str) -> str:
    return _ZERO_DECIMALS.sub(r"\1", label.strip().lower())
