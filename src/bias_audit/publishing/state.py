"""What a run must know of the project's folder, which dbt cannot read by itself."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from ..files import replacing
from ..steps import Step
from ..workspace import current_call, output_folder, work_folder
from .acceptances import read_acceptances
from .history import copy_history

_announcers: list[object] = []


def read_state() -> tuple[dict[str, Any], dict[str, str]]:
    """The value of the macro stored_state(), and a select of each stored table."""
    history = copy_history()
    state = {
        "accepted": read_acceptances(),
        "unannounced_since": _mark().read_text(encoding="utf-8") if _mark().exists() else None,
        "tables": list(history),
        "is_restored": bool(history) and not (output_folder() / "audit.duckdb").exists(),
    }
    return state, history


def offer_state(step: Step) -> list[dict[str, str]]:
    state, history = ({}, {}) if current_call.get() else read_state()
    for table, select in history.items():
        step.offer(table, select)
    return [{"state_json": json.dumps(state)}]


def mark_unannounced(since: datetime) -> None:
    """Until the mark is cleared, nobody has heard of the runs from this time on."""
    if not _mark().exists():
        # Written among the working files, so that a kill leaves nothing beside the published ones.
        with replacing(_mark(), within=work_folder("staged")) as partial:
            partial.write_text(f"{since:%Y-%m-%d %H:%M:%S.%f}", encoding="utf-8")


def mark_announced() -> None:
    if not _announcers:
        _mark().unlink(missing_ok=True)


@contextmanager
def announcing() -> Iterator[None]:
    """The run counts as announced when this block succeeds, and not already when dbt ends."""
    _announcers.append(object())
    try:
        yield
    finally:
        _announcers.pop()
    mark_announced()


def _mark() -> Path:
    return output_folder() / ".unannounced"
