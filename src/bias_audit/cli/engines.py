"""A refresh on Spark or PostgreSQL, where dbt's Python models do not run."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from dbt.adapters.factory import get_adapter_by_type

from ..database import scratch_connection
from ..errors import AuditError
from ..publishing.history import STORED_TABLES, export_history
from ..publishing.publish import publish
from ..reports.page import stage_report
from ..sql_text import file_list, identifier, literal
from .dbt_project import DbtProject


def refresh_on_warehouse(project: DbtProject) -> dict[str, str]:
    [published] = export_history().to_pylist()
    if published["error"]:
        raise AuditError(published["error"])
    statuses = _build_on_spark(project) if project.engine == "spark" else project.run("build")

    adapter: Any = get_adapter_by_type(project.engine)
    with scratch_connection() as local, adapter.connection_named("bias_audit_export"):
        names = [
            node.name
            for node in project.manifest.nodes.values()
            if node.package_name == "bias_audit"
            and getattr(node, "access", None) == "public"
            and "user_id" not in node.columns
        ]
        for name in names:
            _copy(adapter, project.model(name), local)
        [[run_id]] = _fetch(
            adapter, f"select run_id from {project.model('int_audit__run').relation_name}"
        )
        _complete_history(local, published)
        marts = {name: local.table(name) for name in names}
        for name, table in (("this_run", "audit_runs"), ("this_history", "audit_history")):
            marts[name] = local.sql(f"from {table} where run_id = {literal(run_id)}")
        if error := stage_report(marts)["error"][0].as_py():
            raise AuditError(error)
        publish(local, {name: f"from memory.main.{name}" for name in names})
    return statuses


def _build_on_spark(project: DbtProject) -> dict[str, str]:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    from ..training.spark.step import train_on_spark

    built = project.run(
        "run", "--select", "+bias_audit.cohorts.int_audit__splits", "bias_audit.inputs"
    )
    train_on_spark(
        settings_table=project.model("input_audit__settings").relation_name,
        splits_table=project.model("int_audit__splits").relation_name,
        schema=project.model("int_audit__fits").schema,
    )
    # The last hook records a run only if every model was built; these were, a moment ago.
    os.environ["BIAS_AUDIT_INTERNAL_BUILT"] = json.dumps(list(built))
    nodes = (project.manifest.nodes[unique_id] for unique_id in built)
    done = [
        ".".join(node.fqn)
        for node in nodes
        if node.resource_type == "model" and node.package_name == "bias_audit"
    ]
    return project.run("build", "--exclude", *done)


def _fetch(adapter: Any, sql: str) -> list[Any]:
    return adapter.add_query(sql)[1].fetchall()


def _copy(adapter: Any, node: Any, local: duckdb.DuckDBPyConnection) -> None:
    types = {name: column.data_type for name, column in node.columns.items()}
    # Times travel as text, since PySpark would shift them into this machine's time zone.
    text = "string" if adapter.type() == "spark" else "text"
    selected = (
        f"cast({name} as {text})" if kind == "timestamp" else adapter.quote(name)
        for name, kind in types.items()
    )
    rows = _fetch(adapter, f"select {', '.join(selected)} from {node.relation_name}")
    local.register(
        "fetched", pa.table({name: [row[i] for row in rows] for i, name in enumerate(types)})
    )
    casts = (
        f"cast({identifier(name)} as {kind}) as {identifier(name)}" for name, kind in types.items()
    )
    local.execute(f"create table {node.name} as select {', '.join(casts)} from fetched")


def _complete_history(local: duckdb.DuckDBPyConnection, published: dict[str, str]) -> None:
    """Drop the rows of runs that were cut short, and keep runs published from another target."""
    local.execute("delete from audit_history where run_id not in (select run_id from audit_runs)")
    for table in STORED_TABLES:
        if path := published[f"{table}_path"]:
            local.execute(
                f"insert into {table} by name from read_parquet({file_list([Path(path)])}) "
                f"where run_id not in (select run_id from {table})"
            )
