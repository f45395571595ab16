"""PostgreSQL and Spark give DuckDB's marts."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
import yaml
from support.builds import BIN, log_ending, run
from support.engines import INPUTS, PASSWORD, Case, postgres_server, spark_environment
from support.librec import librec_variables

pytestmark = pytest.mark.engines

POLICY = {"fail_on": "new"}
DEMO = {
    "audit_demo": {"users": 500, "items": 120},
    "audit_experiments": {
        "it's ${x} \\ 100%": {
            "groups": ["gender"],
            "overlap": "fractional",
            "min_rating": 2,
            "split": {"method": "kfold", "folds": 2},
        },
        "by_time": {"groups": ["gender"], "split": {"method": "temporal"}},
    },
    "audit_algorithms": {
        "most_popular": {},
        "user_knn": {"neighbors": [5, 40]},
        "bpr": {},
        "svdpp": {},
        "wrmf": {},
    },
}


@pytest.fixture(scope="module")
def cases(outside, tmp_path_factory):
    tiny = outside("cases/tiny")
    variables = {
        "demo": DEMO,
        "tiny": yaml.safe_load(
            (tiny / "vars.yml").read_text().replace("../shared/cases/tiny", str(tiny))
        ),
        "librec": librec_variables(outside),
    }
    built = {}

    def case(name):
        if name not in built:
            built[name] = Case(tmp_path_factory.mktemp(name), variables[name])
        return built[name]

    return case


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as environment:
        yield environment


def refresh_command(project, target):
    return [
        BIN / "bias-audit",
        "refresh",
        project.folder,
        "--target",
        target,
        "--vars",
        project.variables,
    ]


def load_into_postgres(case, environment, schema, files):
    import psycopg2

    address = {"host": "127.0.0.1", "port": environment["PGPORT"], "dbname": "postgres"}
    with (
        closing(psycopg2.connect(user="auditor", password=PASSWORD, **address)) as connection,
        connection,
        connection.cursor() as cursor,
    ):
        cursor.execute(f"create schema {schema}")
        for name, file in files.items():
            rows = duckdb.read_parquet(str(case.folder / f"{file}.parquet"))
            rows.write_csv(str(case.folder / "rows.csv"), header=False)
            columns = (
                f"{n} {str(t).replace('DOUBLE', 'float8')}"
                for n, t in zip(rows.columns, rows.types, strict=True)
            )
            cursor.execute(f"create table {schema}.{name} ({', '.join(columns)})")
            with (case.folder / "rows.csv").open(encoding="utf-8") as text:
                cursor.copy_expert(f"copy {schema}.{name} from stdin csv", text)


@pytest.mark.parametrize("name", ["tiny", "librec", "demo"])
def test_postgres(cases, postgres, name):
    case = cases(name)
    files = {
        table: "trained" if (name, table) == ("demo", "served_lists") else table for table in INPUTS
    }
    load_into_postgres(case, postgres, name, files)
    project = case.project(
        "postgres",
        {table: {"source": [name, table]} for table in INPUTS},
        audit_algorithms={},
        audit_policy=POLICY,
    )
    (project.folder / "models").mkdir()
    sources = {"sources": [{"name": name, "tables": [{"name": table} for table in INPUTS]}]}
    (project.folder / "models" / "sources.yml").write_text(json.dumps(sources))
    environment = {**postgres, "BIAS_AUDIT_SCHEMA": name, "BIAS_AUDIT_DIR": project.output}

    run(refresh_command(project, "postgres"), expect=int(name != "tiny"), **environment)
    case.assert_same_marts(project, skipped=["tuning_trials", "tuning_disparities", "is_breach"])
    if name == "demo":
        run(
            [
                BIN / "dbt",
                "build",
                "--full-refresh",
                "--target",
                "postgres",
                "--vars",
                project.variables,
            ],
            project.folder,
            **environment,
        )
        run(refresh_command(project, "postgres"), **environment)
        assert project.values("select distinct status from findings") == [("persisting",)]
        assert project.value("select count(distinct run_id) from audit_history") == 3
    written = [
        path
        for folder in ("logs", "target", "output")
        for path in (project.folder / folder).rglob("*")
        if path.is_file()
    ]
    assert [path for path in written if PASSWORD.encode() in path.read_bytes()] == []


def parquet_inputs(case, names=INPUTS):
    return {name: {"path": str(case.folder / f"{name}.parquet")} for name in names}


@pytest.mark.parametrize("name", ["tiny", "librec"])
def test_spark_on_served_lists(cases, name):
    case = cases(name)
    project = case.project("spark", parquet_inputs(case), audit_policy=POLICY)
    environment = {**spark_environment(case.folder / "conf"), "BIAS_AUDIT_DIR": project.output}
    run(refresh_command(project, "spark"), expect=int(name == "librec"), **environment)
    case.assert_same_marts(project, skipped=["is_breach"])
    if name == "librec":
        run(refresh_command(project, "spark"), **environment)
        assert project.values("select distinct status from findings") == [("persisting",)]
        assert project.value("select count(*) from audit_runs") == 2


def executors_of(process):
    table = subprocess.run(
        ["ps", "-eww", "-o", "pid=,sid=,args="], capture_output=True, text=True
    ).stdout
    rows = (line.split(maxsplit=2) for line in table.splitlines())
    return [
        int(pid)
        for pid, session, command in rows
        if int(session) == process.pid and "CoarseGrainedExecutorBackend" in command
    ]


def test_spark_trains_the_same_lists_though_an_executor_is_killed(cases):
    case = cases("demo")
    project = case.project("spark", parquet_inputs(case, INPUTS[:3]))
    environment = {
        **spark_environment(case.folder / "conf", "local-cluster[2,1,1024]"),
        "BIAS_AUDIT_DIR": project.output,
    }
    with subprocess.Popen(
        refresh_command(project, "spark"), env={**os.environ, **{k: str(v) for k, v in environment.items()}},
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True,
    ) as process:  # fmt: skip
        lines = []
        for line in process.stdout:
            lines.append(line)
            if (
                "fits on executors" in line
                and sum("fits on executors" in seen for seen in lines) == 2
            ):
                executors = executors_of(process)
                assert len(executors) == 2
                os.kill(executors[0], signal.SIGKILL)
    log = "".join(lines)
    assert process.returncode == 0, log_ending(log)
    assert "Lost executor" in log
    case.assert_same_marts(project)

    def lists(source):
        return duckdb.sql(
            f"select user_id, item_id, rank, score from {source} order by all"
        ).fetchall()

    on_spark = (
        f"'{project.folder}/spark-warehouse/*/audit_spark_lists/*.parquet' where user_id is not "
        "null and path not like '%-1)'"
    )
    assert lists(on_spark) == lists(f"'{case.folder}/trained.parquet'")


def test_a_cohort_too_big_for_one_executor(cases, tmp_path):
    case = cases("librec")
    with duckdb.connect(case.duckdb.output / "warehouse.duckdb", read_only=True) as connection:
        connection.execute(f"copy main_bias_audit.int_audit__splits to '{tmp_path}/splits.parquet'")
    script = Path(__file__).with_name("support") / "too_big_for_an_executor.py"
    environment = spark_environment(tmp_path / "conf")
    run([sys.executable, script], tmp_path, BIAS_AUDIT_MEMORY="1MB", **environment)
    outcome = json.loads((tmp_path / "outcome.json").read_text())
    print(outcome)
    assert outcome["popular_lists_are_equal"]
    assert outcome["mllib_ndcg"] == pytest.approx(outcome["implicit_ndcg"], abs=0.02)
    assert outcome["long_mllib_ndcg"] == pytest.approx(outcome["implicit_ndcg"], abs=0.02)
    tables = {path.name for path in (tmp_path / "spark-warehouse").iterdir()}
    assert tables == {"audit_spark_lists", "audit_spark_ledger"}, "A checkpoint was left behind."
    assert "bpr needs about 0.01 GB" in outcome["refusal"]
