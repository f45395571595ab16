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
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WESTERN = ["cp1252", "latin_1"]
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def write_plain_copy(path: Path, copy: Path, request: Request) -> None:
    encoding = request.options.get("encoding") or encoding_of(path, request.row_limit is not None)
    if "encoding" not in request.options and not encoding.lower().startswith("utf"):
        description = "files are not UTF-8 and were read as Western text; see `encoding`"
        request.note("assumed_encoding", 1, description, path.name)
    try:
        _transcode(path, copy, encoding, request.row_limit is not None)
    except LookupError as error:
        raise AuditError(
            f"{request.setting('encoding')} is {encoding!r}. Use a name like utf-8."
        ) from error
    except UnicodeError as error:
        raise AuditError(
            f"{path} is not valid {encoding}. Set {request.setting('encoding')}."
        ) from error


def encoding_of(path: Path, is_start_enough: bool = False) -> str:
    """The library sees the first piece that is not plain UTF-8, since a file may be larger than memory."""
    size = 0
    with open_unpacked(path) as file:
        while (piece := file.read(2**16) + file.readline(2**16)) and not (
            is_start_enough and size > 2**22
        ):
            check_unpacked_size(path, size := size + len(piece))
            if b"\0" in piece:
                return _detect(piece[: len(piece) // 4 * 4], _UNICODE + _WESTERN)
            if not piece.isascii() and piece.decode(errors="ignore").encode() != piece:
                return _detect(piece, _WESTERN)
    return "utf-8"


def _detect(sample: bytes, encodings: list[str]) -> str:
    from charset_normalizer import from_bytes

    found = from_bytes(sample, cp_isolation=encodings, threshold=1).best()
    return found.encoding if found else encodings[-1]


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
