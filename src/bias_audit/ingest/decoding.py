"""Rewrites a text file as plain UTF-8 with the same line numbers, in large pieces."""

import codecs
import gzip
import io
import re
import zlib
from pathlib import Path
from typing import IO

from ..errors import AuditError
from .request import Request

MAX_LINE_LENGTH = 1_000_000
_PIECE_LENGTH = MAX_LINE_LENGTH
_BLANK_LINE = re.compile(r"\n(?:[ \t\xa0]+|```\w*)(?=\n|\Z)")


def check_unpacked_size(path: Path, unpacked_bytes: int) -> None:
    """Real exports shrink 5 to 50 times; a file past this limit would only fill the disk."""
    if unpacked_bytes > max(256_000_000, 200 * path.stat().st_size):
        raise AuditError(
            f"{path} unpacks to over 256 MB and over 200 times its size, which is past the limit. "
            "If it is sound, unpack it yourself and point to the result."
        )


def write_plain_copy(path: Path, copy: Path, request: Request) -> None:
    stated = request.options.get("encoding")
    try:
        with _open(path) as file:
            marked = _marked_encoding(file.read(400))
        # Latin-1 comes last: it reads any bytes, including the five that Windows-1252 lacks.
        known = stated or marked
        for encoding in [known] if known else ["utf-8", "cp1252", "latin-1"]:
            try:
                _transcode(path, copy, encoding)
            except UnicodeError:
                continue
            if not stated and encoding in ("cp1252", "latin-1"):
                description = "files are not UTF-8 and were read as Western text; see `encoding`"
                request.note("assumed_encoding", 1, description, path.name)
            return
    except LookupError as error:
        raise AuditError(f"{request.key}.encoding is {stated!r}. Use a name like utf-8.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise AuditError(f"{path} is a damaged gzip file ({error}). Export it again.") from error
    raise AuditError(f"{path} is not valid {known}. Set {request.key}.encoding.")


def _open(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_gzip else path.open("rb")  # type: ignore[return-value]


def _marked_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if start.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if start.count(0) * 4 > len(start):  # UTF-16 without a mark: every other byte is zero.
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return None


def _transcode(path: Path, copy: Path, encoding: str) -> None:
    line_count = size = 0
    with (
        io.TextIOWrapper(_open(path), encoding) as source,
        copy.open("w", encoding="utf-8", newline="\n") as target,
    ):
        while piece := source.read(_PIECE_LENGTH):
            piece += source.readline(MAX_LINE_LENGTH + 1)
            last_line_start = piece.rfind("\n", 0, -1) + 1
            if len(piece) - last_line_start > MAX_LINE_LENGTH + 1:
                line = line_count + piece.count("\n", 0, last_line_start) + 1
                raise AuditError(
                    f"{path}, line {line}, is over the limit of {MAX_LINE_LENGTH:,} characters. "
                    "Save it with one record per line."
                )
            piece = piece if size else piece.removeprefix("\ufeff")
            line_count, size = line_count + piece.count("\n"), size + len(piece)
            check_unpacked_size(path, size)
            target.write(_BLANK_LINE.sub("\n", "\n" + piece.replace("\0", ""))[1:])
