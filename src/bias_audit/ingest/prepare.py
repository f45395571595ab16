"""Prepares every input that is not a dbt relation."""

import shutil
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from ..database import scratch_connection
from ..errors import AuditError
from ..workspace import work_folder
from .demo import Demo
from .movielens import movielens_inputs
from .request import Column, Request
from .tables import load_table

_SCHEMA = pa.schema(
    {
        "input_name": pa.string(),
        "select_sql": pa.string(),
        "problem": pa.string(),
        "problem_count": pa.int64(),
        "description": pa.string(),
        "examples": pa.string(),
        "error": pa.string(),
    }
)


def prepare_inputs(settings: dict[str, Any], input_columns: dict[str, dict[str, str]]) -> pa.Table:
    """A row with a select for each input and a row for each repair; or one row with an error."""
    try:
        shutil.rmtree(work_folder("inputs"))
        folder, scratch = work_folder("inputs"), work_folder("inputs/scratch")
        rows: list[dict[str, Any]] = []
        with scratch_connection() as connection:
            for name, options in _file_inputs(settings, folder, scratch).items():
                request = build_request(name, options, input_columns[name], settings["attributes"])
                sql = load_table(connection, request, scratch, folder / f"{name}.parquet")
                rows += [{"input_name": name, "select_sql": sql}, *request.notes]
        shutil.rmtree(scratch)
    except AuditError as error:
        rows = [{"error": str(error)}]
    except (OSError, duckdb.Error) as error:
        rows = [{"error": f"Could not read or copy the inputs: {error}"}]
    return pa.Table.from_pylist(rows, _SCHEMA)


def build_request(
    name: str, options: dict[str, Any], kinds: dict[str, str], attributes: list[str]
) -> Request:
    columns = [Column(column, column, kind) for column, kind in kinds.items()]
    required = {column.target for column in columns if column.kind in ("id", "label")}
    for number, attribute in enumerate(attributes if name == "users" else [], 1):
        kind = "number" if attribute in options.get("bands", {}) else "label"
        columns.append(Column(f"attribute_{number}", attribute, kind))
        required.add(columns[-1].target)
    return Request(name, options, columns, required)


def _file_inputs(
    settings: dict[str, Any], folder: Path, scratch: Path
) -> dict[str, dict[str, Any]]:
    inputs = dict(settings["inputs"])
    if settings["demo"]:
        paths = Demo(**settings["demo"], seed=settings["seed"]).write(folder)
        inputs = {name: {"path": str(path)} for name, path in paths.items()}
    elif "movielens" in inputs:
        inputs = {**movielens_inputs(inputs.pop("movielens"), scratch), **inputs}
        if settings["attributes"] and "users" not in inputs:
            raise AuditError(
                f"This MovieLens set has no user attributes, so it has no {settings['attributes'][0]}. "
                "Remove `groups` from the experiments, or use MovieLens 1M or 100K."
            )
    return {name: options for name, options in inputs.items() if "path" in options}
