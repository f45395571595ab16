"""When a value that was typed, stored or passed is one of our ids or labels. Staging says the same in SQL."""

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Any

_ZERO_DECIMALS = re.compile(r"(?<![^+])(0|-?[1-9][0-9]*)\.0*(?![^+])")
_BAND = re.compile(r"(?:(\S+) to )?under (\S+)|(\S+) and over")
_MISSING = {
    "", "null", "(null)", "\\n", "nan", "nat", "<na>", "#n/a", "n/a", "?", "undefined", "(not set)", "[pad]",
}  # fmt: skip


@lru_cache(4096)
def label_key(label: str) -> str:
    return _ZERO_DECIMALS.sub(r"\1", label.strip().lower())


def text_of(value: Any) -> str:
    """A UUID, bytes or 12.0 as an audit reads it."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return _ZERO_DECIMALS.sub(r"\1", text.strip()) if "." in text else text.strip()


def is_missing(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(is_missing, value))
    return value is None or text_of(value).lower() in _MISSING


def names_label(value: Any, label: str) -> bool:
    """In another spelling, as a number within a band, or part by part for an intersection."""
    if isinstance(value, tuple | list):
        if len(value) < 2:
            return bool(value) and names_label(value[0], label)
        # A part, such as 65+, may have a plus of its own.
        return any(
            names_label(value[0], label[: plus.start()])
            and names_label(value[1:], label[plus.end() :])
            for plus in re.finditer("[+]", label)
        )
    if is_missing(value):
        return label == "(unknown)"
    if band := _BAND.fullmatch(label):
        with suppress(ValueError):
            return (
                float(band[1] or band[3] or "-inf")
                <= float(text_of(value))
                < float(band[2] or "inf")
            )
    return _folded(text_of(value)) == _folded(label)


def _folded(label: str) -> str:
    return label_key(unicodedata.normalize("NFKC", html.unescape(label))).removesuffix(".")
