"""Runs the project's models in this process, up to any of them."""

import pyarrow as pa
from bias_audit.database import scratch_connection
from bias_audit.ingest.frames import as_table
from bias_audit.inprocess.warehouse import Warehouse
from bias_audit.workspace import Call, as_call

from .builds import rows_of

CHECKS = ("input", "served", "yardstick", "cohort", "split", "list")


def table(rows):
    """From dicts that need not all have the same keys."""
    if not isinstance(rows, list):
        return rows
    names = dict.fromkeys(name for row in rows for name in row)
    return pa.table({name: [row.get(name) for row in rows] for name in names})


class Built:
    """Inputs are frames or lists of dicts. `given` are tables that stand in for models."""

    def __init__(self, variables, *until, is_checked=True, given=None, names=None, **inputs):
        entries = variables.get("audit_inputs", {})
        entries = {**entries, **{n: {**entries.get(n, {}), "path": "frame"} for n in inputs}}
        frames = {name: as_table(table(rows), name) for name, rows in inputs.items()}
        self.connection = scratch_connection()
        with as_call(Call(frames)):
            self.warehouse = Warehouse(self.connection, {**variables, "audit_inputs": entries})
            self.warehouse.templates.update(names or {})
            for name, rows in (given or {}).items():
                self.connection.from_arrow(rows).create(name)
                self.warehouse.built.add(name)
            for name in () if is_checked else CHECKS:
                self.connection.execute(f"create table int_audit__{name}_errors as select 1")
                self.warehouse.built.add(f"int_audit__{name}_errors")
            # Views of the inputs can be read only while the call lasts.
            self.tables = {name: self.warehouse.table(name).to_arrow_table() for name in until}

    def rows(self, sql):
        return rows_of(self.connection, sql)

    def values(self, sql):
        return self.connection.execute(sql).fetchall()


def staged(name, columns, entry=None, rows=None, **variables):
    """The sorted rows that staging makes of one input, and the repairs that ingest noted."""
    others = {
        "interactions": [{"user_id": "u", "item_id": "i"}],
        "items": [{"item_id": "i", "category": "A"}],
    }
    inputs = (
        {**others, name: rows}
        if rows is not None
        else {k: v for k, v in others.items() if k != name}
    )
    model = f"stg_audit__{name}"
    built = Built({"audit_inputs": {name: entry or {}}, **variables}, model, **inputs)
    values = (
        built.connection.from_arrow(built.tables[model]).select(columns).order("all").fetchall()
    )
    return values, dict(
        built.values("select problem, examples from stg_audit__files where problem is not null")
    )


def as_a_host_reads(path, **entry):
    """The rows of a Parquet path, as text, in a project where no Python runs."""
    built = Built({}, interactions=[{"user_id": 1}], items=[{"item_id": 1}])
    macros = built.warehouse.templates
    needed = macros["columns_of_every_file"]({"columns": {}, **entry})
    scan = macros["duckdb_parquet_files"](str(path), "x", needed)
    return built.values(f"select columns(*)::text from {scan}")
