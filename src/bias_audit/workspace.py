"""Where a build writes, and what it may use of the machine."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from .errors import AuditError
from .files import local_path
from .terms import Terms

_UNIT_BYTES = {"MB": 10**6, "GB": 10**9, "TB": 10**12, "MIB": 2**20, "GIB": 2**30, "TIB": 2**40}


@dataclass(frozen=True)
class Call:
    """What a run in this process has that a dbt build lacks."""

    frames: dict[str, Any] = field(default_factory=dict)
    shared_columns: frozenset[str] = frozenset()
    """Our columns that are mapped for whichever inputs have them."""
    terms: Terms = field(default_factory=Terms)
    row_limit: int | None = None
    folder: Path = Path()


current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)


@contextmanager
def as_call(call: Call) -> Iterator[None]:
    """Within the block, this thread works in a folder of its own, which is then removed."""
    with tempfile.TemporaryDirectory(prefix="bias-audit-") as folder:
        token = current_call.set(replace(call, folder=Path(folder).resolve()))
        try:
            yield
        finally:
            current_call.reset(token)


def setting_name(*path: str) -> str:
    """As the caller would write it."""
    return (current_call.get() or Call()).terms.setting_name(path)


def output_folder() -> Path:
    if call := current_call.get():
        return call.folder
    return local_path(os.environ.get("BIAS_AUDIT_DIR", "output")).resolve()


def cache_folder() -> Path | None:
    """For compiled code, which must not go beside the source. None where nothing can be kept."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bias-audit")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def work_folder(name: str) -> Path:
    """A folder for files that are safe to delete between builds."""
    folder = output_folder() / "work" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def thread_count() -> int:
    setting = os.environ.get("BIAS_AUDIT_THREADS")
    if not setting:
        allowed = _allowance()[0]
        is_pinned = hasattr(os, "sched_getaffinity")
        return min(allowed, len(os.sched_getaffinity(0))) if is_pinned else allowed
    if not setting.isdecimal() or int(setting) < 1:
        raise AuditError(f"BIAS_AUDIT_THREADS is {setting!r}. Use a whole number, such as 4.")
    return int(setting)


def memory_limit() -> int | None:
    """The user's limit in bytes, if they set one."""
    setting = os.environ.get("BIAS_AUDIT_MEMORY")
    if not setting:
        return None
    if (size := _bytes(setting)) is None:
        raise AuditError(f"BIAS_AUDIT_MEMORY is {setting!r}. Use a size with a unit, such as 4GB.")
    return size


def _bytes(size: str) -> int | None:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MGT]I?B)", size.strip().upper())
    return int(float(match[1]) * _UNIT_BYTES[match[2]]) if match else None


def memory_budget() -> int:
    """The user's limit, or else most of what this process may use."""
    return memory_limit() or _allowance()[1]


@cache
def _allowance() -> tuple[int, int]:
    """Cores and bytes. DuckDB knows the limits of a container and of a Slurm job, and takes 80% of the memory."""
    import duckdb  # Slow, and --version does without it.

    with duckdb.connect() as connection:
        [(threads, memory)] = connection.sql(
            "select current_setting('threads'), current_setting('memory_limit')"
        ).fetchall()
    return threads, _bytes(memory) or sys.maxsize  # Petabytes, or no limit.
