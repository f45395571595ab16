"""What a writer's own records say of its files: which are committed, and which hold deleted rows."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from urllib.parse import unquote

from ..errors import AuditError
from .places import Place
from .request import Request

# For each format, the files that give it away. The macro table_logs() has those of Parquet.
_TABLE_LOGS = [
    ("Delta", "_delta_log/*"),
    ("Iceberg", "metadata/*.metadata.json"),
    ("Hudi", ".hoodie/*"),
    ("Hudi", ".hoodie_partition_metadata*"),
    ("Hive ACID", "delete_delta_*/*"),
]
STREAM_LOG = "_spark_metadata"


def committed_files(
    place: Place, root: PurePath, files: list[PurePath], request: Request
) -> list[PurePath]:
    """Those of the files, all within `root`, that their writer would read back."""
    # A partition, or Iceberg's `data`, lies within its table.
    while "=" in root.name or root.name == "data":
        root = root.parent
    holders: dict[PurePath, set[str]] = {}
    for file in files:
        holders.setdefault(file.parent, set()).add(file.name)
    folders = {folder for holder in holders for folder in (holder, *holder.parents)}
    for folder in sorted(f for f in folders if f.is_relative_to(root) and "=" not in f.name):
        _refuse_table_formats(place, folder, request)
        if (streamed := _streamed_names(place, folder)) is not None:
            for holder in (holder for holder in holders if holder.is_relative_to(folder)):
                holders[holder] &= streamed
    holders = {holder: _transacted_names(place, holder, names) for holder, names in holders.items()}
    if left_out := [file for file in files if file.name not in holders[file.parent]]:
        description = (
            "files were skipped, since their writer has replaced them or not committed them"
        )
        request.note("uncommitted_file", len(left_out), description, left_out[0].name)
    return [file for file in files if file.name in holders[file.parent]]


def _refuse_table_formats(place: Place, folder: PurePath, request: Request) -> None:
    for name, log in _TABLE_LOGS:
        if any(place.matching(folder, tuple(log.split("/")))):
            raise AuditError(
                f"{request.setting('path')} lies in the {name} table {place.locate(folder)}, whose files include "
                "deleted rows. Read it with that format's own library, and pass the frame or export it."
            )


def _streamed_names(place: Place, folder: PurePath) -> set[str] | None:
    """Spark's streaming sink lists each batch's files, whose names are unique. `9.compact` repeats 0 to 8."""
    if (STREAM_LOG, True) not in place.children(folder):
        return None
    batches = sorted(
        (int(name.removesuffix(".compact")), name)
        for name, _ in place.children(folder / STREAM_LOG)
        if re.fullmatch(r"\d+([.]compact)?", name)
    )
    first = max((number for number, name in batches if name.endswith(".compact")), default=0)
    names: set[str] = set()
    for log in (folder / STREAM_LOG / name for number, name in batches if number >= first):
        with _understanding(place, log):
            _version, *lines = place.read(log).splitlines()
            for entry in map(json.loads, filter(None, lines)):
                change = names.discard if entry.get("action") == "delete" else names.add
                change(unquote(entry["path"].rpartition("/")[2]))
    return names


def _transacted_names(place: Place, folder: PurePath, names: set[str]) -> set[str]:
    """Databricks marks a write with `_started_ID`, and lists what it added and removed in `_committed_ID`."""
    markers = {
        name: match for name, _ in place.children(folder)
        if (match := re.fullmatch("_(started|committed)_(.+)", name))
    }  # fmt: skip
    if not markers:
        return names
    added: set[str] = set()
    removed: set[str] = set()
    for marker in (name for name, match in markers.items() if match[1] == "committed"):
        with _understanding(place, folder / marker):
            commit = json.loads(place.read(folder / marker))
            added.update(commit["added"])
            removed.update(commit["removed"])
    marked = {match[2] for match in markers.values()}
    for name in sorted(names - added - removed):
        if not (write := re.search(r"-tid-(\d+)-", name)):
            raise AuditError(
                f"{place.locate(folder / name)} lies among Databricks' _started_ and _committed_ markers, "
                "which do not say whether it is committed. Move it away, or export the folder again."
            )
        if write[1] not in marked:  # A vacuum removes the markers of old writes.
            added.add(name)
    return names & added - removed


@contextmanager
def _understanding(place: Place, log: PurePath) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AuditError(
            f"{place.locate(log)} should list the files that are committed, but is empty or damaged. "
            "Run again when its writer has finished, or export the folder again."
        ) from None
