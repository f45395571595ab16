"""Prints for people. A reader that has gone, such as `head`, changes no result or exit code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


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


def show_progress(message: str) -> None:
    # Standard error, so that dbt's JSON logs and the command's output stay machine-readable.
    say(f"          {message}", sys.stderr)
