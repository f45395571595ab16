"""A checksum of an input's files that anyone can repeat with `sha256sum`."""

import hashlib
from pathlib import Path

# Reading more than this would take longer than an audit of a sample or a week of it.
MOST_BYTES = 500_000_000


def checksum(files: list[Path]) -> str | None:
    if sum(file.stat().st_size for file in files) > MOST_BYTES:
        return None
    digests = sorted(map(_digest, files))
    if len(digests) == 1:
        return digests[0]
    return hashlib.sha256("".join(f"{digest}\n" for digest in digests).encode()).hexdigest()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
