"""A PostgreSQL server and a Spark cluster on this machine, and comparison with DuckDB."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from .builds import BIN, Build, run

PASSWORD = "kept-out-of-logs-4921"
INPUTS = ("interactions", "users", "items", "served_lists")
# These describe the run rather than the data; input_problems also counts repairs to files.
_NOT_COMPARED = {
    "audit_runs",
    "audit_history",
    "paper_claims",
    "input_problems",
    "run_id",
    "previous_run_id",
}


@contextmanager
def postgres_server():
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    user = {"user": "postgres"} if os.geteuid() == 0 else {}  # It refuses to run as root.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "postgres")
        Path(folder, "password").write_text(PASSWORD)

        def command(name, *arguments):
            program = [Path(initdb).with_name(name), "-D", "data", *arguments]
            subprocess.run(program, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        command(
            "initdb",
            "-U",
            "auditor",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
            "--locale",
            "C.UTF-8",
        )
        command(
            "pg_ctl", "start", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F"
        )
        try:
            yield {
                "PGHOST": "127.0.0.1",
                "PGPORT": port,
                "PGUSER": "auditor",
                "DBT_ENV_SECRET_PGPASSWORD": PASSWORD,
            }
        finally:
            command("pg_ctl", "stop", "-m", "immediate")


def spark_environment(folder, master="local[2]"):
    import pyspark

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "spark-defaults.conf").write_text(
        "spark.sql.shuffle.partitions 2\nspark.ui.enabled false\nspark.driver.memory 2g\n"
    )
    return {
        "SPARK_MASTER": master,
        "SPARK_CONF_DIR": folder,
        "SPARK_HOME": Path(pyspark.__file__).parent,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": BIN / "python",
    }


class Case:
    """An audit built on DuckDB, with its inputs as Parquet for another engine."""

    def __init__(self, folder, variables):
        self.folder, self.variables = folder, variables
        self.duckdb = Build(folder / "duckdb").run(variables)
        with duckdb.connect(self.duckdb.output / "warehouse.duckdb", read_only=True) as connection:
            connection.execute("use main_bias_audit")
            for name in INPUTS:
                columns = "user_id, attribute_1 as gender" if name == "users" else "*"
                connection.execute(
                    f"copy (select {columns} from input_audit__{name}) to '{folder / name}.parquet'"
                )
            connection.execute(
                f"copy (select * exclude (is_audited) from recommendations) to '{folder}/trained.parquet'"
            )

    def project(self, name, inputs, **changes):
        project = Build(self.folder / name)
        run([BIN / "bias-audit", "init", project.folder])
        inputs["items"]["category_separator"] = "|"
        project.variables = json.dumps({**self.variables, "audit_inputs": inputs, **changes})
        return project

    def assert_same_marts(self, other, skipped=()):
        tables = {name for (name,) in other.values("show tables")} - _NOT_COMPARED - set(skipped)
        assert len(tables) >= 14
        for table in sorted(tables):
            described = self.duckdb.values(
                f"select column_name, column_type from (describe {table})"
            )
            columns = [
                f'"{name}"'
                for name, _ in sorted(described, key=lambda c: c[1] == "DOUBLE")
                if name not in {*_NOT_COMPARED, *skipped}
            ]
            ours, theirs = (
                b.values(f"select {', '.join(columns)} from {table} order by all")
                for b in (self.duckdb, other)
            )
            assert len(ours) == len(theirs), table
            for expected, row in zip(ours, theirs, strict=True):
                close = [
                    pytest.approx(v, rel=1e-9, abs=1e-9) if isinstance(v, float) else v
                    for v in expected
                ]
                assert list(row) == close, (table, columns)
        problems = (
            "select input_name, experiment, problem, problem_count, examples from input_problems where "
            "input_name = 'interactions' order by all"
        )
        assert other.values(problems) == self.duckdb.values(problems)
