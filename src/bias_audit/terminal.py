"""Prints for people. A reader that has gone, such as `head`, changes no result or exit code."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from .workspace import current_call


@contextmanager
def while_read(stream: TextIO) -> Iterator[None]:
    """Leave the block quietly if the stream's reader goes, and discard later output."""
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say(text: str, stream: TextIO) -> None:
    with while_read(stream):
        print(text, file=stream)


def is_watched() -> bool:
    """Whether someone is at a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


def show_progress(message: str) -> None:
    # Standard error, so that dbt's JSON logs and the command's output stay machine-readable.
    if not current_call.get() or is_watched():
        say(f"          {message}", sys.stderr)


def printable(text: str) -> str:
    """Control characters in a label would otherwise act on the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
