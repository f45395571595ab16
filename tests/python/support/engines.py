"""A PostgreSQL server and a Spark cluster on this machine, and comparison with DuckDB."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import bias_audit
import duckdb
import pyarrow.parquet as pq
from bias_audit.inprocess.warehouse import Relation, Warehouse

from .audits import Built
from .builds import BIN, Build
from .compare import assert_same_audit

PASSWORD = "kept-out-of-logs-4921"
INPUTS = ("interactions", "users", "items", "served_lists")
# These describe the run rather than the data, or exist on DuckDB alone.
_NOT_COMPARED = [
    "audit_runs",
    "audit_history",
    "audit_check_history",
    "audit_story_history",
    "age_days",
]
# On small data, planning, compiling and broadcasting cost far more than they save.
_SPARK_SETTINGS = {
    "ui.enabled": "false",
    "driver.memory": "2g",
    "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
    "executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "buffer.pageSize": "1m",
    "broadcast.compress": "false",
    "shuffle.compress": "false",
    "sql.shuffle.partitions": 2,
    "sql.files.minPartitionNum": 1,
    "sql.leafNodeDefaultParallelism": 1,
    "sql.adaptive.enabled": "false",
    "sql.autoBroadcastJoinThreshold": -1,
    "sql.codegen.wholeStage": "false",
    "sql.codegen.factoryMode": "NO_CODEGEN",
    "sql.constraintPropagation.enabled": "false",
    "sql.maxPlanStringLength": 1000,
    "sql.ui.explainMode": "simple",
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
            "pg_ctl",
            "start",
            "-w",
            "-l",
            "log",
            "-o",
            f"-h 127.0.0.1 -p {port} -k {folder} -F -c timezone=America/Los_Angeles",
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
    lines = (f"spark.{name} {value}\n" for name, value in _SPARK_SETTINGS.items())
    (folder / "spark-defaults.conf").write_text("".join(lines))
    return {
        "SPARK_MASTER": master,
        "SPARK_CONF_DIR": folder,
        "SPARK_HOME": Path(pyspark.__file__).parent,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": BIN / "python",
    }


@contextmanager
def postgres_cursor(environment):
    import psycopg2

    address = {"host": "127.0.0.1", "port": environment["PGPORT"], "dbname": "postgres"}
    with closing(psycopg2.connect(user="auditor", password=PASSWORD, **address)) as connection:
        connection.autocommit = True
        yield connection.cursor()


def load_into_postgres(cursor, name, rows):
    from psycopg2.extras import execute_values

    relation = duckdb.from_arrow(rows)
    kinds = (
        str(kind).replace("FLOAT", "real").replace("DOUBLE", "float8") for kind in relation.types
    )
    columns = ", ".join(
        f'"{column}" {kind}' for column, kind in zip(relation.columns, kinds, strict=True)
    )
    cursor.execute(f"drop table if exists {name}; create table {name} ({columns})")
    values = zip(*(column.to_pylist() for column in rows.columns), strict=True)
    execute_values(cursor, f"insert into {name} values %s", values, page_size=10_000)


def staging_sql(engine, run_query, name, options):
    """What staging compiles to for the engine's table `given`, without the wait for dbt."""

    def execute(sql):
        names, rows = run_query(sql)
        return SimpleNamespace(description=[(name,) for name in names], fetchall=lambda: rows)

    inputs = {
        key: {"source": ["app", "given"]} for key in ("interactions", "items", "served_lists")
    }
    inputs[name] |= options
    warehouse = Warehouse(SimpleNamespace(execute=execute), {"audit_inputs": inputs}, engine)
    warehouse.templates.update(source=lambda _, table: Relation(table), config=lambda **_: "")
    warehouse.templates.update(found_columns=list, found_uses=list)
    return warehouse.templates.render(warehouse.project.files[f"stg_audit__{name}"].read_text())


class Case:
    """An audit on DuckDB, with its inputs as Parquet for another engine."""

    def __init__(self, folder, variables, **inputs):
        self.folder, self.variables = folder, variables
        self.expected = bias_audit.audit(settings=variables, **inputs)
        self.expected.query("select * exclude (is_audited) from recommendations").to_parquet(
            folder / "trained.parquet"
        )
        if not inputs:
            built = Built(variables, *(f"stg_audit__{name}" for name in INPUTS))
            inputs = {name: built.tables[f"stg_audit__{name}"] for name in INPUTS}
            inputs["users"] = inputs["users"].rename_columns({"attribute_1": "gender"})
            inputs["items"] = inputs["items"].rename_columns({"category_1": "category"})
        for name, rows in inputs.items():
            pq.write_table(rows, folder / f"{name}.parquet")

    def project(self, name, inputs, **changes):
        project = Build(self.folder / name).initialised()
        stated = self.variables.get("audit_inputs", {})
        inputs = {
            own: {**stated.get(own, {}), "path": None, **entry} for own, entry in inputs.items()
        }
        project.variables = json.dumps({**self.variables, "audit_inputs": inputs, **changes})
        return project

    def assert_same_marts(self, other, skipped=()):
        assert_same_audit(bias_audit.open(other.output), self.expected, [*_NOT_COMPARED, *skipped])
