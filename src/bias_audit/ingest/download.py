"""Fetches a MovieLens archive from GroupLens, once."""

import hashlib
import http.client
import time
import urllib.error
import urllib.request
from pathlib import Path

from ..errors import AuditError
from ..files import replacing
from ..terminal import show_progress
from ..workspace import output_folder

CHECKSUMS = {
    "ml-1m": "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    "ml-100k": "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
}
TERMS = (
    "MovieLens is the work of GroupLens Research. Its licence allows research use if you cite",
    "Harper and Konstan (2015) and imply no endorsement. Redistribution and commercial use need",
    "their permission. The README in the archive has the full terms.",
)
_PAUSES_BETWEEN_ATTEMPTS = (1, 3)
_MAX_BYTES = 100_000_000


def download_movielens(name: str, url: str | None = None) -> Path:
    url = url or f"https://files.grouplens.org/datasets/movielens/{name}.zip"
    archive = output_folder() / "downloads" / f"{name}.zip"
    if archive.exists() and _checksum(archive) == CHECKSUMS[name]:
        return archive
    archive.parent.mkdir(parents=True, exist_ok=True)
    for line in TERMS:
        show_progress(line)
    for pause in (*_PAUSES_BETWEEN_ATTEMPTS, None):
        try:
            with replacing(archive) as partial:
                _fetch(url, partial)
                if _checksum(partial) != CHECKSUMS[name]:
                    raise ValueError("what arrived does not have the expected SHA-256 checksum")
            return archive
        except (OSError, ValueError, http.client.HTTPException) as error:
            reason = error.reason if type(error) is urllib.error.URLError else error
            if pause is not None:
                show_progress(f"The download failed ({reason}). Trying again.")
                time.sleep(pause)
    raise AuditError(
        f"Could not download MovieLens: {reason}.\n"
        f"Fetch {url} on any machine, and point to it:\n"
        f"dbt build --vars '{{audit_preset: paper, audit_inputs: {{movielens: {{path: {name}.zip}}}}}}'"
    )


def _fetch(url: str, target: Path) -> None:
    with urllib.request.urlopen(url, timeout=20) as response, target.open("wb") as file:
        length = response.headers.get("Content-Length")
        total = f" of {int(length) / 1e6:.1f}" if length else ""
        while piece := response.read(2**20):
            file.write(piece)
            show_progress(f"Downloaded {file.tell() / 1e6:.1f}{total} MB")
            if file.tell() > _MAX_BYTES:
                raise ValueError("the server sent far more than the archive holds")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
