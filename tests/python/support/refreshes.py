"""The command, with the in-process run in dbt's place. Locking, stored state and publishing are the real ones."""

import io
import os
import sys
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import yaml
from bias_audit.cli import main as cli
from bias_audit.cli import refresh
from bias_audit.database import scratch_connection
from bias_audit.inprocess.warehouse import Warehouse
from bias_audit.publishing.history import THIS_RUN
from bias_audit.publishing.publish import publish
from bias_audit.reports.charts.drawing import Canvas

from .builds import ROOT
from .words import unmarked

AS_A_PROCESS = [sys.executable, "-m", "support.refreshes"]
ENVIRONMENT = {"BIAS_AUDIT_DIR": "output", "PYTHONPATH": str(ROOT / "tests" / "python")}


def _build_and_publish(folder, target, variables, is_verbose, checked_paths):
    stated = yaml.safe_load((folder / "dbt_project.yml").read_bytes())["vars"]
    with scratch_connection() as connection:
        warehouse = Warehouse(connection, {**stated, **yaml.safe_load(variables or "{}")})
        tables = {
            name: name
            for name in warehouse.project.public_tables()
            if warehouse.settings["publishes_user_level"]
            or "user_id" not in warehouse.table(name).columns
        }
        for name in ("gate", *tables, *THIS_RUN.values()):
            warehouse.build(name)
        publish(connection, tables, {name: f"from {model}" for name, model in THIS_RUN.items()})
        return len(warehouse.table("gate").filter("not is_passed")) > 0


def main(arguments, draws=False):
    with ExitStack() as stack:
        stack.enter_context(patch.object(refresh, "_build_and_publish", _build_and_publish))
        if not draws:  # Drawing takes longer than the audit.
            stack.enter_context(patch.object(Canvas, "draw", lambda *_: ("data:,", {})))
        return cli.main(list(map(str, arguments)))


def command(*arguments, cwd=Path(), expect=0, draws=False):
    """What `bias-audit` prints, run in this process."""
    printed = io.StringIO()
    with (
        chdir(cwd),
        patch.dict(os.environ, BIAS_AUDIT_DIR="output"),
        redirect_stdout(printed),
        redirect_stderr(printed),
    ):
        status = main(arguments, draws)
    assert status == expect, printed.getvalue()
    assert "Traceback" not in printed.getvalue()
    return unmarked(printed.getvalue())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
