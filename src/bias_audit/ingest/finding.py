"""Finds the files that a path means, leaving out what their writer has not committed."""

import re
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from ..errors import AuditError
from ..files import ADDRESS, MARKER
from .commits import STREAM_LOG, committed_files
from .formats import format_of
from .places import Disk, Place
from .request import Request
from .stores import Bucket

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def patterns_of(request: Request) -> list[str]:
    patterns = request.options["path"]
    return [patterns] if isinstance(patterns, str) else patterns


def find_files(request: Request) -> list[Any]:
    """The paths of files on this machine, and the addresses of the others."""
    files: list[Any] = []
    for pattern in patterns_of(request):
        place = Bucket(pattern) if ADDRESS.match(pattern) else Disk(pattern)
        is_one_file = place.is_one_file()
        root = place.key.parent if is_one_file else place.start()
        found = [place.key] if is_one_file else _data_files(place, root, request)
        if not found and isinstance(place, Bucket):
            raise AuditError(
                f"{request.setting('path')} is {pattern!r}, but the store has no such file or bucket. Correct it."
            )
        if not found:
            raise AuditError(
                f"{request.setting('path')} is {pattern!r}, but there is no file at {place.key}. Correct it; "
                "a relative path starts from the project, or from the current folder without one."
            )
        # A plain export may be readable where its folder cannot be listed.
        is_export = is_one_file and place.key.suffix.lower() not in (".parquet", ".orc", "")
        if not is_export or place.key.name.startswith("part-"):
            found = committed_files(place, root, found, request)
        for link in (f for f in found if isinstance(f, Path) and not f.exists()):
            raise AuditError(
                f"{link} is a link to a file that is not there. Restore it, or remove the link."
            )
        files += map(place.locate, found)
    if not files:
        raise AuditError(
            f"No file of {request.setting('path')} is committed, by the records that Spark or Databricks keeps "
            "beside them. Run again when their writer has finished."
        )
    return list(dict.fromkeys(files))


def _data_files(place: Place, root: PurePath, request: Request) -> list[PurePath]:
    files = place.matching(root, place.key.relative_to(root).parts)
    names = sorted(
        {file.relative_to(root) for file in files if not re.fullmatch(MARKER, file.name)}, key=str
    )
    names = [name for name in names if STREAM_LOG not in name.parts]
    hidden = {name for name in names if any(re.fullmatch("_[^=]*", p) for p in name.parts[:-1])}
    if hidden:
        description = "files in folders such as _temporary were skipped"
        request.note("hidden_file", len(hidden), description, str(min(hidden)))
    return [root / name for name in names if name not in hidden]


def partitions_of(path: Path, own_columns: list[str]) -> dict[str, str]:
    """The values in Hive folder names such as day=2026-07-01. A file's own column comes first."""
    own = {name.strip().lower() for name in own_columns}
    matches = (re.fullmatch(r"(\w[\w .-]*)=(.*)", folder) for folder in path.parts[:-1])
    return {m[1]: unquote(m[2]) for m in matches if m and m[1].lower() not in own}


def check_spark_folder(input_name: str, path: str) -> None:
    """What Spark would misread in a folder on this machine, and cannot see for itself."""
    import pyarrow.parquet as pq

    request = Request(input_name, {"path": path}, [])
    files = [file for file in find_files(request) if file.stat().st_size]
    if "uncommitted_file" in request.notes and not Path(path, STREAM_LOG).is_dir():
        raise AuditError(
            f"{request.setting('path')} holds files that their writer has not committed, and Spark would read "
            "them. Have that writer read the folder and save it as a table, and use `source`."
        )
    for file in (file for file in files if file.name.startswith("_")):
        raise AuditError(f"Spark would pass over {file}, whose name starts with _. Rename it.")
    for first in (file for file in files[:1] if format_of(file, None) == "parquet"):
        kept = partitions_of(first, pq.read_schema(first).names)
        for name in (
            partitions_of(first.relative_to(Path(path).absolute()), []).keys() - kept.keys()
        ):
            raise AuditError(
                f"In {request.setting('path')}, {name} is both a folder name and a column, and Spark would read the "
                "folder name. Rename the folders, or read the files in a model and use `ref`."
            )
