"""Finds the files that a path means, leaving out what their writer has not committed."""

import glob
import re
from itertools import takewhile
from pathlib import Path, PurePath, PurePosixPath
from typing import Any
from urllib.parse import unquote

from ..errors import AuditError
from ..files import ADDRESS, local_path
from .request import Request
from .stores import Bucket

# For each format, a folder and the files in it that give it away.
_TABLE_LOGS = [
    ("Delta", "_delta_log", "*"),
    ("Iceberg", "metadata", "*.metadata.json"),
    ("Hudi", ".hoodie", "*"),
    ("Hudi", "", ".hoodie_partition_metadata*"),
]
_WRITERS_FILE = re.compile(r"\.|~\$|_(SUCCESS|(common_)?metadata|committed|started)")
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class _Disk:
    """What `Bucket` is for an object store."""

    def __init__(self, pattern: str) -> None:
        self.key = local_path(pattern).absolute()

    locate, is_file = staticmethod(Path), staticmethod(Path.is_file)

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        names = sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
        return [Path(name) for name in names if (folder / name).is_file()]


def patterns_of(request: Request) -> list[str]:
    patterns = request.options["path"]
    return [patterns] if isinstance(patterns, str) else patterns


def find_files(request: Request) -> list[Any]:
    """The paths of files on this machine, and the addresses of the others."""
    files: list[Any] = []
    for pattern in patterns_of(request):
        place: Any = Bucket(pattern) if ADDRESS.match(pattern) else _Disk(pattern)
        path = place.key
        # In a store, an empty file may mark the folder of the same name.
        if not (isinstance(place, Bucket) and pattern.endswith("/")) and place.is_file(path):
            root, found = path.parent, [path]
        else:
            root = _folder_of(path)
            found = _committed_files(place, root, request)
        if not found and isinstance(place, Bucket):
            raise AuditError(
                f"{request.key}.path is {pattern!r}, but the store has no such file or bucket. Correct it."
            )
        if not found:
            raise AuditError(
                f"{request.key}.path is {pattern!r}, but there is no file at {path}. Correct it; "
                "a relative path starts from the project, or from the current folder without one."
            )
        _refuse_table_formats(place, root, found, request)
        files += map(place.locate, found)
    return list(dict.fromkeys(files))


def _folder_of(path: PurePath) -> PurePath:
    if isinstance(path, Path):
        return next(folder for folder in (path, *path.parents) if folder.is_dir())
    return PurePosixPath(*takewhile(lambda part: not re.search(r"[*?\[]", part), path.parts))


def _committed_files(place: Any, root: PurePath, request: Request) -> list[PurePath]:
    is_folder = root == place.key
    names = place.glob(root, "**/*" if is_folder else str(place.key.relative_to(root)))
    names = [name for name in names if not _WRITERS_FILE.match(name.name)]
    if is_folder:  # As Spark and others write a table.
        names = [name for name in names if name.suffix == ".parquet"] or names
    hidden = {name for name in names if any(re.fullmatch("_[^=]*", p) for p in name.parts[:-1])}
    if hidden:
        description = "files in folders such as _temporary were skipped"
        request.note("hidden_file", len(hidden), description, str(min(hidden)))
    return [root / name for name in names if name not in hidden]


def _refuse_table_formats(
    place: Any, root: PurePath, files: list[PurePath], request: Request
) -> None:
    """A partition, or Iceberg's `data`, lies within its table. The macro table_logs() looks in the same folders."""
    while "=" in root.name or root.name == "data":
        root = root.parent
    # Only Parquet can belong to such a table, and a store may let a file be read but its folder not be listed.
    holders = {file.parent for file in files if file.suffix.lower() in (".parquet", "")}
    folders = {folder for holder in holders for folder in (holder, *holder.parents)}
    for folder in sorted(f for f in folders if f.is_relative_to(root) and "=" not in f.name):
        for name, within, log in _TABLE_LOGS:
            if place.glob(folder / within, log):
                raise AuditError(
                    f"{request.key}.path lies in the {name} table {place.locate(folder)}, whose files include "
                    "deleted rows. Read it with that format's own library, and pass the frame or export it."
                )


def partitions_of(path: Path, own_columns: list[str]) -> dict[str, str]:
    """The values in Hive folder names such as day=2026-07-01. A file's own column comes first."""
    own = {name.strip().lower() for name in own_columns}
    matches = (re.fullmatch(r"(\w+)=(.*)", folder) for folder in path.parts[:-1])
    return {m[1]: unquote(m[2]) for m in matches if m and m[1].lower() not in own}


def check_spark_path(input_name: str, path: str) -> None:
    """Spark would read deleted rows, and let a folder's name replace a file's own column."""
    if not Path(path).is_dir():
        return
    import pyarrow.parquet as pq

    request = Request(input_name, {"path": path}, [])
    first = find_files(request)[0]
    kept = partitions_of(first, pq.read_schema(first).names)
    for name in partitions_of(first.relative_to(Path(path).absolute()), []).keys() - kept.keys():
        raise AuditError(
            f"In {request.key}.path, {name} is both a folder name and a column, and Spark would read the "
            "folder name. Rename the folders, or read the files in a model and use `ref`."
        )
