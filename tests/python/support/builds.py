"""Runs dbt and the command as a user would, in a process of their own."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb

from .words import unmarked

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(sys.executable).parent
CELL = ("experiment", "algorithm", "group_attribute", "user_group", "category")


def run(command, cwd=ROOT, expect=0, **environment):
    variables = {
        **os.environ,
        "DBT_USE_COLORS": "false",
        **{k: str(v) for k, v in environment.items()},
    }
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=variables,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert done.returncode == expect, log_ending(done.stdout)
    assert "Traceback" not in done.stdout or expect == 0
    return unmarked(done.stdout)


def log_ending(log):
    """The end of a log, without Java's stack frames, which would crowd out the error."""
    return "\n".join(line for line in log.splitlines() if not line.startswith("\tat "))[-6000:]


def rows_of(connection, sql):
    return connection.sql(sql).to_arrow_table().to_pylist()


def write_csv(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return str(path)


class Build:
    def __init__(self, folder):
        self.folder, self.output = folder, folder / "output"

    def initialised(self):
        run([BIN / "bias-audit", "init", self.folder])
        return self

    def run(self, variables, *command, cwd=ROOT, expect=0, **environment):
        text = (
            variables if isinstance(variables, str) else json.dumps(variables, ensure_ascii=False)
        )
        paths = {"DBT_TARGET_PATH": self.folder / "target", "DBT_LOG_PATH": self.folder / "logs"}
        command = [BIN / "dbt", *(command or ["build"]), "--vars", text]
        self.log = run(command, cwd, expect, BIAS_AUDIT_DIR=self.output, **paths, **environment)
        return self

    def rows(self, sql, file="audit.duckdb"):
        with duckdb.connect(self.output / file, read_only=True) as connection:
            return rows_of(connection, sql)

    def values(self, sql, file="audit.duckdb"):
        return [tuple(row.values()) for row in self.rows(sql, file)]

    def value(self, sql):
        [[value]] = self.values(sql)
        return value

    def published(self):
        names = [
            "audit.duckdb",
            "findings.json",
            "summary.md",
            "report/index.html",
            "marts/findings.parquet",
        ]
        return {name: (self.output / name).read_bytes() for name in names}

    @property
    def manifest(self):
        return json.loads((self.folder / "target" / "manifest.json").read_bytes())

    @property
    def page(self):
        return (self.output / "report" / "index.html").read_text(encoding="utf-8")
