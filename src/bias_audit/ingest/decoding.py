"""Rewrites a text file as plain UTF-8 with the same line numbers, in large pieces."""

import io
import re
from pathlib import Path

from ..errors import AuditError
from .request import Request
from .unpacking import check_unpacked_size, open_unpacked

MAX_LINE_LENGTH = 1_000_000
_PIECE_LENGTH = MAX_LINE_LENGTH
_BLANK_LINE = re.compile(r"\n(?:[ \t\xa0]+|```\w*)(?=\n|\Z)")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "iso8859-1")
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def write_plain_copy(path: Path, copy: Path, request: Request) -> None:
    encoding = request.options.get("encoding") or encoding_of(path, request.row_limit is not None)
    if "encoding" not in request.options and not encoding.lower().startswith("utf"):
        description = "files are not UTF-8 and were read as Western text; see `encoding`"
        request.note("assumed_encoding", 1, description, path.name)
    try:
        _transcode(path, copy, encoding, request.row_limit is not None)
    except LookupError as error:
        raise AuditError(f"{request.key}.encoding is {encoding!r}. Use a name like utf-8.") from error
    except UnicodeError as error:
        raise AuditError(f"{path} is not valid {encoding}. Set {request.key}.encoding.") from error


def encoding_of(path: Path, is_start_enough: bool = False) -> str:
    """Lines of plain ASCII say nothing of the encoding, so the first others are the sample."""
    sample, size = b"", 0
    with open_unpacked(path) as file:
        while len(sample) < 10_000 and (piece := file.read(2**16) + file.readline(2**16)):
            check_unpacked_size(path, size := size + len(piece))
            sample += b"" if piece.isascii() and b"\0" not in piece else piece
            if is_start_enough and size > 2 * _PIECE_LENGTH:
                break
    if not sample:
        return "utf-8"
    import chardet  # Slow to import, and most files do without it.

    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="iso8859-1")
    return found["encoding"] or "utf-8"


def _transcode(path: Path, copy: Path, encoding: str, is_start_enough: bool) -> None:
    line_count = size = 0
    with open_unpacked(path) as file, copy.open("w", encoding="utf-8", newline="\n") as target:
        source = io.TextIOWrapper(file, encoding)
        while piece := source.read(_PIECE_LENGTH):
            piece += source.readline(MAX_LINE_LENGTH + 1)
            if not size:
                piece = piece.removeprefix("\ufeff")
                is_json = JSON_START.match(piece)  # Which may well be one long line.
            last_line_start = piece.rfind("\n", 0, -1) + 1
            if len(piece) - last_line_start > MAX_LINE_LENGTH + 1 and not is_json:
                line = line_count + piece.count("\n", 0, last_line_start) + 1
                raise AuditError(
                    f"{path}, line {line}, is over the limit of {MAX_LINE_LENGTH:,} characters. "
                    "Save it with one record per line."
                )
            line_count, size = line_count + piece.count("\n"), size + len(piece)
            check_unpacked_size(path, size)
            piece = piece.replace("\0", "")
            target.write(piece if is_json else _BLANK_LINE.sub("\n", "\n" + piece)[1:])
            if is_start_enough:
                break
