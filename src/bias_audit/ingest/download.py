"""Fetches a MovieLens archive from GroupLens, once."""

import logging
from pathlib import Path

from ..errors import AuditError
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


def download_movielens(name: str, url: str | None = None) -> Path:
    import pooch  # Slow, and most audits do without it.

    file, url = f"{name}.zip", url or f"https://files.grouplens.org/datasets/movielens/{name}.zip"
    folder = output_folder() / "downloads"
    if not (folder / file).exists():
        for line in (*TERMS, f"Downloading {file}"):
            show_progress(line)
    pooch.get_logger().setLevel(logging.WARNING)
    store = pooch.create(
        folder, "", registry={file: CHECKSUMS[name]}, urls={file: url}, retry_if_failed=2
    )
    try:
        return Path(store.fetch(file))
    except (OSError, ValueError) as error:
        reason = (
            "what arrived does not have the expected SHA-256 checksum"
            if type(error) is ValueError
            else error
        )
        raise AuditError(
            f"Could not download MovieLens: {reason}.\n"
            f"Fetch {url} on any machine, and point to it:\n"
            f"dbt build --vars '{{audit_preset: paper, audit_inputs: {{movielens: {{path: {file}}}}}}}'"
        ) from error
