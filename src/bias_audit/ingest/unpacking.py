"""Opens compressed files, within a limit on what they may unpack to."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ..errors import AuditError


def _open_with_arrow(codec: str, file: IO[bytes]) -> IO[bytes]:
    import pyarrow as pa  # Slow to import.

    return io.BufferedReader(pa.CompressedInputStream(file, codec))


# By the pattern that a file starts with.
_OPENERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"\x28\xb5\x2f\xfd": partial(_open_with_arrow, "zstd"),
    rb"\x04\x22\x4d\x18": partial(_open_with_arrow, "lz4"),
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def check_unpacked_size(path: Path, unpacked_bytes: int) -> None:
    """Real exports shrink 5 to 50 times; a file past this limit would only fill the disk."""
    if unpacked_bytes > max(256_000_000, 200 * path.stat().st_size):
        raise AuditError(
            f"{path} unpacks to over 256 MB and over 200 times its size, which is past the limit. "
            "If it is sound, unpack it yourself and point to the result."
        )


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, or that of the one table in a zip. A workbook stays as it is."""
    try:
        with path.open("rb") as file:
            start = file.peek(8)
            opener = next((o for magic, o in _OPENERS.items() if re.match(magic, start)), None)
            if start.startswith(b"PK\x03\x04") and (member := _only_table(path)):
                with zipfile.ZipFile(file) as archive, archive.open(member) as content:
                    yield content
            else:
                yield opener(file) if opener else file
    except _DAMAGE as error:
        if getattr(error, "errno", None):  # The system's own, such as a full disk.
            raise
        raise AuditError(f"{path} is a damaged archive ({error}). Export it again.") from error


def _only_table(path: Path) -> zipfile.ZipInfo | None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    check_unpacked_size(path, sum(member.file_size for member in members))
    if any(member.filename in ("[Content_Types].xml", "mimetype") for member in members):
        return None
    tables = [
        member
        for member in members
        if not member.is_dir()
        and not PurePosixPath(member.filename).name.lower().startswith((".", "readme", "licen"))
    ]
    if len(tables) != 1 or tables[0].flag_bits & 1:
        names = ", ".join(member.filename for member in tables[:10])
        raise AuditError(
            f"{path} holds {names or 'nothing'}, and must hold one table, with no password. Unpack it."
        )
    return tables[0]
