"""Finds the files that a path means, leaving out what their writer has not committed."""

import glob
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from ..errors import AuditError
from .request import Request

_TABLE_FORMATS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie"}
_WRITERS_FILE = re.compile(r"\.|~\$|_(SUCCESS|(common_)?metadata|committed|started)")
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def find_files(request: Request) -> list[Path]:
    patterns = request.options["path"]
    files: list[Path] = []
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        path = Path(pattern).expanduser().absolute()
        found = [path] if path.is_file() else _committed_files(path, request)
        if not found:
            raise AuditError(
                f"{request.key}.path is {pattern!r}, but there is no file at {path}. Correct it; "
                "a relative path starts from the project, or from the current folder without one."
            )
        files += found
    _refuse_table_formats(files, request)
    return list(dict.fromkeys(files))


def _committed_files(path: Path, request: Request) -> list[Path]:
    root = next(folder for folder in (path, *path.parents) if folder.is_dir())
    pattern = "**/*" if root == path else str(path.relative_to(root))
    names = [Path(name) for name in sorted(glob.glob(pattern, root_dir=root, recursive=True))]  # noqa: PTH207
    names = [n for n in names if (root / n).is_file() and not _WRITERS_FILE.match(n.name)]
    if root == path:  # As Spark and others write a table.
        names = [name for name in names if name.suffix == ".parquet"] or names
    hidden = {name for name in names if any(re.fullmatch("_[^=]*", p) for p in name.parts[:-1])}
    if hidden:
        description = "files in folders such as _temporary were skipped"
        request.note("hidden_file", len(hidden), description, str(min(hidden)))
    return [root / name for name in names if name not in hidden]


def _refuse_table_formats(files: list[Path], request: Request) -> None:
    @cache
    def check(folder: Path) -> None:
        for name, log in _TABLE_FORMATS.items():
            if any(folder.glob(log)):
                raise AuditError(
                    f"{request.key}.path lies in the {name} table {folder}, whose files include deleted "
                    "rows. Read it with that format's own library, and pass the frame or export it."
                )
        if "=" in folder.name or folder.name == "data":
            check(folder.parent)

    for file in files:
        check(file.parent)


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
