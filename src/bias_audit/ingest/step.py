"""Offers every input that is not a dbt relation to staging, as a view."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import duckdb

from ..errors import AuditError
from ..files import ADDRESS
from ..steps import Step
from ..terminal import show_progress
from ..workspace import current_call, work_folder
from .checksums import checksum
from .conversions import Conversions
from .finding import find_files, patterns_of
from .parts import read_files
from .request import TOTAL_NOTE, Request, fold, is_total
from .stores import copy_files, with_addresses
from .wholeness import require_unchanged, stamps_of

_TEXT = ("input_name", "label", "options", "stamps", "sha256", "problem", "description", "examples")
_COUNTS = ("problem_count", "file_count", "row_count")
COLUMNS = dict.fromkeys(_TEXT, "string") | dict.fromkeys(_COUNTS, "bigint")
# Converting more than this takes longer than a first look at the columns.
_SLOW_BYTES = 10_000_000


def unpack_inputs(step: Step) -> list[dict[str, Any]]:
    """A row for each input, and one for each repair."""
    call = current_call.get()
    frames, row_limit = (call.frames, call.row_limit) if call else ({}, None)
    shutil.rmtree(work_folder("inputs"))
    folder = work_folder("inputs")
    requests = [
        Request(name, options, list(step.settings["columns"][name].values()), row_limit)
        for name, options in _file_inputs(step.settings, folder, row_limit).items()
    ]
    # A first look at the columns is not worth a download.
    distant = [r for r in requests if row_limit and any(map(ADDRESS.match, patterns_of(r)))]
    files = {
        r.input_name: find_files(r)
        for r in requests
        if r.input_name not in frames and r not in distant
    }
    stamps = {name: stamps_of([] if row_limit else own) for name, own in files.items()}
    copies = copy_files(
        {
            path: stamp
            for own in stamps.values()
            for path, stamp in own.items()
            if ADDRESS.match(path)
        }
    )
    files = {name: [copies.get(file, file) for file in own] for name, own in files.items()}
    converted = (f for name, own in files.items() for f in own if name in step.settings["inputs"])
    if not row_limit and sum(_conversion_cost(file) for file in converted) > _SLOW_BYTES:
        from ..inprocess.preflight import check_columns

        check_columns(step.settings)

    selects, conversions = {}, Conversions()
    with step.connection.cursor() as connection:
        for request in (request for request in requests if request not in distant):
            name = request.input_name
            try:
                selects[name] = (
                    _read_frame(step, request, frames[name])
                    if name in frames
                    else read_files(connection, request, files[name], conversions)
                )
            except (AuditError, duckdb.Error) as error:
                require_unchanged(stamps.get(name, {}))
                if not row_limit:  # The first rows alone may end in mid-record.
                    cause = (
                        ""
                        if isinstance(error, AuditError)
                        else f"Could not read {request.setting()}: "
                    )
                    raise AuditError(with_addresses(f"{cause}{error}")) from error
    conversions.prune()
    if (count := conversions.new_count + conversions.unchanged_count) > len(requests) and not call:
        show_progress(
            f"Converted {conversions.new_count} of {count} files. The rest were unchanged."
        )
    for name, select in selects.items():
        step.offer(name, f"from ({select}) limit {row_limit}" if row_limit else select)
    is_complete = len(selects) == len(requests)
    requests = [request for request in requests if request.input_name in selects]
    if call and call.shared_columns:
        _narrow_columns(step, requests, selects, call.shared_columns, is_complete)

    rows: list[dict[str, Any]] = []
    for request in requests:
        name, path = request.input_name, request.options["path"]
        label = None if name in frames else path if isinstance(path, str) else ", ".join(path[:3])
        is_summed = name in files and name in step.settings["inputs"] and not row_limit
        sums: dict[str, Any] = (
            {"file_count": len(files[name]), "sha256": checksum(files[name])} if is_summed else {}
        )
        if name in frames or sums.get("sha256"):
            sums["row_count"] = len(step.connection.sql(selects[name]))
        require_unchanged(own := stamps.get(name, {}))
        texts = {"options": json.dumps(request.options), "stamps": json.dumps(own)}
        rows.append({"input_name": name, "label": label, **texts, **sums})
        rows += [{"input_name": name, **note} for note in request.notes.values()]
    return rows


def _conversion_cost(file: Path) -> int:
    factors = {".parquet": 0, ".xlsx": 100, ".gz": 5, ".zip": 5, ".bz2": 20, ".xz": 10}
    return file.stat().st_size * factors.get(file.suffix.lower(), 1)


def _file_inputs(settings: dict[str, Any], folder: Path, row_limit: int | None) -> dict[str, Any]:
    inputs = dict(settings["inputs"])
    movielens = inputs.pop("movielens", None)
    if settings["demo"] and not row_limit:
        from .demo import Demo

        paths = Demo(**settings["demo"], seed=settings["seed"]).write(folder)
        inputs = {name: {"path": str(path)} for name, path in paths.items()}
    elif movielens and not row_limit:
        from .movielens import movielens_inputs

        inputs = {
            **movielens_inputs(
                movielens, folder, None if "users" in inputs else settings["bands"].get("age")
            ),
            **inputs,
        }
        if not {"users", "served_lists"} & inputs.keys() and (
            stated := [a for a in settings["attributes"] if a != "activity"]
        ):
            raise AuditError(
                f"This MovieLens set has no user attributes, so it has no {stated[0]}. "
                "Remove `groups` from the experiments, or use MovieLens 1M or 100K."
            )
    return {name: dict(options) for name, options in inputs.items() if "path" in options}


def _read_frame(step: Step, request: Request, table: Any) -> str:
    first = table[0][-1].as_py() if table else None
    if is_total(first) and first not in table[0][:-1].to_pylist():
        request.note(*TOTAL_NOTE, str(first))
        table = table[:-1]
    step.connection.register(f"frame_{request.input_name}", table)
    return f"from frame_{request.input_name}"


def _narrow_columns(
    step: Step,
    requests: list[Request],
    selects: dict[str, str],
    shared: frozenset[str],
    is_complete: bool,
) -> None:
    """A mapping for all inputs applies to those that have the column; if none has, staging says so."""
    names = {}
    for request in requests:
        relation = step.connection.sql(selects[request.input_name])
        fields = re.findall(r'(?:STRUCT\(|, )("[^"]*"|\w+) ', " ".join(map(str, relation.types)))
        folded = {fold(name) for name in [*relation.columns, *fields]}
        names[request.input_name] = folded | {name.rstrip("0123456789") for name in folded}
    for ours in shared:
        mapped = [r for r in requests if ours in r.options.get("columns", {})]
        lacking = [r for r in mapped if not _has(names[r.input_name], r.options["columns"][ours])]
        for request in lacking if len(lacking) < len(mapped) or not is_complete else []:
            request.options["columns"] = {
                k: v for k, v in request.options["columns"].items() if k != ours
            }


def _has(names: set[str], given: str) -> bool:
    """A column, or a field such as results.id."""
    return fold(given) in names or names.issuperset(map(fold, given.split(".")))
