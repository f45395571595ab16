"""Where a build writes, and what it may use of the machine."""

import os
import re
from pathlib import Path

from .errors import AuditError

_UNIT_BYTES = {"MB": 10**6, "GB": 10**9, "TB": 10**12, "MIB": 2**20, "GIB": 2**30, "TIB": 2**40}


def output_folder() -> Path:
    return Path(os.environ.get("BIAS_AUDIT_DIR", "output")).resolve()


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
