"""Builds, publishes and sums up one audit, by the same steps on every engine."""

import os
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from ..database import first_row, scratch_connection
from ..errors import AuditError
from ..ingest.finding import check_spark_folder
from ..inprocess.preflight import check_columns, check_settings
from ..layout import is_public
from ..publishing.history import open_published
from ..publishing.lock import lock_output_folder
from ..publishing.state import announcing, mark_unannounced, read_state
from ..reports.read.data import Audit, Marts
from ..reports.summary.formats import plain_text
from ..terminal import say
from ..workspace import output_folder
from .project import link_package

if TYPE_CHECKING:
    from .dbt_project import DbtProject


def refresh(folder: Path, target: str | None, variables: str | None, is_verbose: bool) -> int:
    if not (folder / "dbt_project.yml").exists():
        raise AuditError(f"{folder} has no dbt_project.yml. Make a project with `bias-audit init`.")
    os.chdir(folder)  # Paths in the settings start from the project, as under `dbt build`.
    lock = lock_output_folder()
    link_package(folder)
    checked_paths = _check_early(folder, target, variables)
    with announcing():
        is_breached = _build_and_publish(folder, target, variables, is_verbose, checked_paths)
        with open_published(output_folder() / "audit.duckdb") as published:
            text = plain_text(Audit.read(Marts.of(published)))
        say(f"{text}\nReport: {output_folder() / 'report' / 'index.html'}", sys.stdout)
    lock.release()
    return int(is_breached)


def _build_and_publish(
    folder: Path,
    target: str | None,
    variables: str | None,
    is_verbose: bool,
    checked_paths: list[str],
) -> bool:
    from .dbt_project import POLICY_TEST, DbtProject  # Slow, so it comes after the checks.

    project = DbtProject(folder, target, variables, is_verbose)
    # On DuckDB, dbt's own Python models and last hook take the steps around the build.
    is_local = project.engine == "duckdb"
    if is_local and not project.has_model("stg_audit__files"):
        raise AuditError("refresh writes files. Set audit_standalone: true, or run `dbt build`.")
    if not is_local:
        state, history = read_state()
        last = _last_published_at(history)
        state |= {"checked_paths": checked_paths, "last_published_at": last and str(last)}
        project.add_var("bias_audit_internal", state)
        now = datetime.now(UTC).replace(tzinfo=None)
        mark_unannounced(max(now, last + timedelta(milliseconds=1)) if last else now)
    rest = _train_on_spark(project) if project.engine == "spark" else []
    statuses = project.run("build", *(["--select", *rest] if rest else []))
    if statuses.get(POLICY_TEST) not in ("pass", "warn", "fail"):
        raise AuditError("The build did not finish, so nothing was published. Try --verbose.")
    if not is_local:
        _publish_from_warehouse(project, history)
    return statuses[POLICY_TEST] == "fail"


def _last_published_at(history: dict[str, str]) -> datetime | None:
    if not history:
        return None
    with scratch_connection() as connection:
        return first_row(connection, f"select max(run_at) from ({history['audit_runs']})")[0]


def _check_early(folder: Path, target: str | None, variables: str | None) -> list[str]:
    """dbt takes many seconds to start. Whatever cannot be read plainly here is left for it to check.

    Returns the folders that Spark need not check again.
    """
    try:
        project = yaml.safe_load((folder / "dbt_project.yml").read_bytes())
        profile = yaml.safe_load((folder / "profiles.yml").read_bytes())[project["profile"]]
        engine = profile["outputs"][target or os.environ.get("DBT_TARGET") or profile["target"]][
            "type"
        ]
        stated = project.get("vars") or {}
        stated = {**stated, **stated.get("bias_audit", {}), **yaml.safe_load(variables or "{}")}
    except (OSError, yaml.YAMLError, LookupError, TypeError, AttributeError, ValueError):
        return []
    is_templated = any(
        isinstance(value, str) and "{" in value for value in [*stated.values(), engine]
    )
    if (
        is_templated
        or "DBT_PROFILES_DIR" in os.environ
        or not stated.get("audit_standalone", project["name"] == "bias_audit")
    ):
        return []
    settings = check_settings(stated, engine)
    if engine == "duckdb":
        check_columns(settings)
    paths = {name: entry["path"] for name, entry in settings["inputs"].items() if "path" in entry}
    folders = {
        name: path for name, path in paths.items() if engine == "spark" and Path(path).is_dir()
    }
    for name, path in folders.items():
        check_spark_folder(name, path)
    return list(folders.values())


def _train_on_spark(project: "DbtProject") -> list[str]:
    """Builds what training reads, trains, and returns the nodes that are left to build."""
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    from ..training.spark.step import train_on_spark

    checked = ".".join(project.model("int_audit__split_errors").fqn)
    built = project.run("run", "--select", f"+{checked}")
    train_on_spark(
        settings_table=project.model("stg_audit__settings").relation_name,
        splits_table=project.model("int_audit__splits").relation_name,
        schema=project.model("int_audit__splits").schema,
    )
    # They are selected by name, since excluding a model would exclude its tests too.
    return [".".join(node.fqn) for key, node in project.manifest.nodes.items() if key not in built]


def _publish_from_warehouse(project: "DbtProject", history: dict[str, str]) -> None:
    from dbt.adapters.factory import get_adapter_by_type

    from ..publishing.publish import publish
    from ..publishing.warehouses import copy_table

    adapter: Any = get_adapter_by_type(project.engine)
    nodes = [
        node
        for node in project.manifest.nodes.values()
        if node.package_name == "bias_audit"
        and node.resource_type == "model"
        and is_public(node.name)
        and "user_id" not in node.columns
    ]
    with scratch_connection() as local, adapter.connection_named("bias_audit_export"):
        for node in nodes:
            copy_table(adapter, node, local)
        # Runs that were published from another target are kept.
        publish(local, {node.name: f"memory.main.{node.name}" for node in nodes}, history)
