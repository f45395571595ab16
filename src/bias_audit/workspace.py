"""Where a build writes, and what it may use of the machine."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .errors import AuditError

_UNIT_BYTES = {"MB": 10**6, "GB": 10**9, "TB": 10**12, "MIB": 2**20, "GIB": 2**30, "TIB": 2**40}


@dataclass(frozen=True)
class Call:
    """What a run in this process has that a dbt build lacks."""

    frames: dict[str, Any] = field(default_factory=dict)
    shared_columns: frozenset[str] = frozenset()
    """Our columns that are mapped for whichever inputs have them."""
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


def output_folder() -> Path:
    if call := current_call.get():
        return call.folder
    return Path(os.environ.get("BIAS_AUDIT_DIR", "output")).resolve()


def cache_folder() -> Path:
    """For compiled code, which must not go beside the source: that may be site-packages."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bias-audit")


def work_folder(name: str) -> Path:
    """A folder for files that are safe to delete between builds."""
    folder = output_folder() / "work" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def thread_count() -> int:
    setting = os.environ.get("BIAS_AUDIT_THREADS")
    if not setting:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise AuditError(f"BIAS_AUDIT_THREADS is {setting!r}. Use a whole number, such as 4.")
    return int(setting)


def memory_limit() -> int | None:
    """The user's limit in bytes, if they set one."""
    setting = os.environ.get("BIAS_AUDIT_MEMORY")
    if not setting:
        return None
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([MGT]I?B)", setting.strip().upper())
    if not match:
        raise AuditError(f"BIAS_AUDIT_MEMORY is {setting!r}. Use a size with a unit, such as 4GB.")
    return int(float(match[1]) * _UNIT_BYTES[match[2]])


def memory_budget() -> int:
    """The user's limit, or else most of the machine's memory."""
    if limit := memory_limit():
        return limit
    if hasattr(os, "sysconf"):
        return int(0.8 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    return 8 * 10**9
