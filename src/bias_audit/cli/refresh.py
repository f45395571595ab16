"""Builds, publishes and sums up one audit."""

import json
import os
import sys
from pathlib import Path

from ..errors import AuditError
from ..publishing.lock import lock_output_folder
from ..terminal import say
from ..workspace import output_folder
from .project import link_package
from .query import printable


def refresh(folder: Path, target: str | None, variables: str | None, is_verbose: bool) -> int:
    if not (folder / "dbt_project.yml").exists():
        raise AuditError(f"{folder} has no dbt_project.yml. Make a project with `bias-audit init`.")
    os.chdir(folder)  # Paths in the settings start from the project, as under `dbt build`.
    lock = lock_output_folder()
    link_package(folder)
    from .dbt_project import POLICY_TEST, DbtProject  # Slow, so it comes after the lock.

    project = DbtProject(folder, target, variables, is_verbose)
    if project.engine != "duckdb":
        from .engines import refresh_on_warehouse

        statuses = refresh_on_warehouse(project)
    elif "model.bias_audit.int_audit__report" in project.manifest.nodes:
        statuses = project.run("build")
    else:
        raise AuditError("refresh writes files. Set audit_standalone: true, or run `dbt build`.")
    if statuses.get(POLICY_TEST) not in ("pass", "warn", "fail"):
        raise AuditError("The build did not finish, so nothing was published. Try --verbose.")
    _print_summary()
    lock.release()
    return int(statuses[POLICY_TEST] == "fail")


def _print_summary() -> None:
    summary = json.loads((output_folder() / "findings.json").read_bytes())
    lines = [*summary["warnings"], summary["outcome"]]
    lines += [f"- {sentence}" for sentence in summary["headlines"]]
    lines += [
        f"Input ({row['experiment'] or row['input_name']}): {row['problem_count']:,} {row['description']}."
        for row in summary["input_problems"]
    ]
    lines += [f"Report: {output_folder() / 'report' / 'index.html'}"]
    say("\n".join(map(printable, lines)), sys.stdout)
