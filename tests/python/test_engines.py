"""PostgreSQL and Spark give DuckDB's marts."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import bias_audit
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bias_audit import AuditError
from bias_audit.ingest.finding import find_files
from bias_audit.ingest.frames import as_table
from bias_audit.ingest.request import Request
from bias_audit.inprocess.warehouse import Warehouse
from support import yardsticks
from support.audits import Built, table
from support.builds import BIN, log_ending, run
from support.cases import EXPERIMENTS, MIXED_EXPERIMENTS, TABLE_FORMATS, timed_inputs, variables_for
from support.engines import (
    INPUTS,
    PASSWORD,
    Case,
    load_into_postgres,
    postgres_cursor,
    postgres_server,
    spark_environment,
    staging_sql,
)
from support.librec import librec_variables
from support.logs import Grocer
from support.misreads import CASES, table_of
from support.recipes import assert_a_sample_covers_the_whole
from support.shelves import ITEMS, Shop

pytestmark = pytest.mark.engines
# Two workers each take one half, of about the same length.
first_half, second_half = pytest.mark.xdist_group("first"), pytest.mark.xdist_group("second")

POLICY = {"fail_on": "new"}
DEMO = {
    "audit_demo": {"users": 500, "items": 120},
    "audit_policy": {"fail_on": "none"},  # In place of the one that `init` writes.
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


# Files' repairs are counted only where files are loaded.
OF_THE_SETUP = ["input_problems", "is_breach", "gate"]
# A case that has no frames hands on its staged tables, which have other columns than its files.
OF_THE_FILES = ["input_columns"]
# PostgreSQL is given the trained lists as served ones.
OF_TRAINING = ["tuning_trials", "tuning_disparities", "seed", "seed_count", "seed_disparities"]


def messy_case(folder):
    """Every weight, both kinds of comparison, ties, padding, bands, dropped rows and caveats."""
    inputs = timed_inputs(2)
    lists = inputs["served_lists"]
    for number, row in enumerate(lists):
        row.update(score=0.5 * (number % 3))
    lists += [
        {**lists[0], "algorithm": "tied", "user_id": u, "item_id": i, "rank": None, "score": 1.0}
        for u in "fgh"
        for i in "abcdefg"
    ]
    lists += [
        {**lists[0], "user_id": f"new {user}", "item_id": "x", "rank": 1} for user in range(3)
    ]
    variables = {
        **variables_for(MIXED_EXPERIMENTS),
        "audit_policy": {"min_group_size": 2, "fail_on": "regression", "require_evidence": True},
    }
    for number, row in enumerate(inputs["interactions"]):
        kind = ["click", "click", 'Re"fund', "refund", "impression"][number % 5]
        row.update(event_type=kind)
    for row in inputs["items"]:
        row.update(price=[1, 3, -1][ord(row["item_id"][0]) % 3])
    lists += [{**lists[0], "item_id": item, "rank": 9} for item in ("ghost", "left out")]
    variables["audit_inputs"] = {
        "interactions": {"drop": {"event_type": "impression"}},
        "items": {"bands": {"price": [2]}},
        "served_lists": {"padding": "h", "drop": {"item_id": "left out"}},
    }
    variables["audit_experiments"] = {
        **variables["audit_experiments"],
        "sampled": {
            "sample": {"users": 5},
            "category_by": "price",
            "exclude_categories": ["(unknown)"],
            "split": {"method": "kfold", "folds": 2},
        },
    }
    accepted = [{"algorithm": "tied", "reason": "it's known", "expires": "2999-01-01"}]
    variables["audit_policy"] |= {"max_age_days": 36500, "accepted": accepted}
    return Case(folder, variables, **{name: table(rows) for name, rows in inputs.items()})


def drawn_case(folder):
    """Samples that are drawn before repeats are merged, from lists that are all in a window, under two splits."""
    experiments = {
        method: {**EXPERIMENTS["week"], "sample": {"users": 3}, "split": {"method": method}}
        for method in ("last", "given")
    }
    inputs = timed_inputs(2)
    for number, row in enumerate(inputs["interactions"]):
        row.update(is_test=number % 3 == 0)
    for row in inputs["served_lists"]:
        if row["fold"] is not None:  # These splits have one fold.
            row.update(fold=0, served_at=row["served_at"].replace(day=10, hour=row["fold"]))
    policy = {"min_group_size": 2, "require_evidence": True}
    variables = {**variables_for(experiments), "audit_policy": policy}
    case = Case(folder, variables, **{name: table(rows) for name, rows in inputs.items()})
    assert set(case.expected.accuracy.experiment) == {"last", "given"}
    return case


def cut_case(folder):
    """Groups of lists, a step, later choices, and splits by a column of the lists, a pair and a number."""
    grocer = Grocer(size=300)
    grocer.users = grocer.users[["user_id", "gender"]].assign(years=grocer.users.user_id % 50 + 0.5)
    visits = grocer.visits(1200, days=4, surface=["home", "it's"], device=["a", "b"])
    visits["model"] = visits.day > 2
    skew = 0.6 * visits.model + 0.6 * (visits.years > 40) + 0.5 * (visits.surface == "home")
    inputs = grocer.inputs(
        *(
            grocer.lists(visits, size * skew, ["surface", "device", "model"], algorithm=name)
            for name, size in {"live": 0, "next": 1}.items()
        )
    )
    inputs["served_lists"]["served_at"] = inputs["served_lists"].served_at.dt.as_unit("us")
    lists = inputs["served_lists"]
    clicks = lists[::70].rename(columns={"served_at": "occurred_at"})
    start = lists.served_at.min() - pd.Timedelta("9D")
    history = inputs["interactions"].to_pandas().assign(occurred_at=start)
    inputs["interactions"] = pd.concat([history, clicks])[history.columns].astype(
        {"occurred_at": "datetime64[us]"}
    )
    experiment = {
        "groups": ["surface", "device+gender"],
        "compare_to": "live",
        "history": "before_lists",
        "search_groups": True,
    }
    variables = {
        "audit_experiments": {"main": experiment},
        "audit_policy": {"fail_on": "regression", "require_evidence": True},
    }
    case = Case(folder, variables, **{name: as_table(rows, name) for name, rows in inputs.items()})
    assert {"model", "years"} <= set(case.expected.hidden_splits.group_attribute)
    assert set(case.expected.disparity_changes.coincides_with) == {"model"}
    assert 0 < case.expected.group_evidence.scored_user_count.max() < 300
    return case


def unnamed_case(folder):
    """Columns that are known by their values alone, and a kind of row that hides a finding."""
    shop = Shop(200)
    history = pd.concat([shop.history().assign(clk=1), shop.drawn(50, 0.4).assign(clk=0)])
    history = history.drop(columns="rank").assign(wann=shop.times(history, -9, 0).as_unit("us"))
    lists = pd.concat([shop.drawn(10, 0.4).assign(day="2026-06-01", request=n) for n in (0, 1)])
    lists = lists.rename(columns={"rank": "prediction"}).eval("request = 2 * user_id + request")
    users = pd.DataFrame({"user_id": range(1, 201)})
    inputs = {"interactions": history, "users": users, "items": ITEMS, "served_lists": lists}
    variables = {"audit_policy": {"fail_on": "any", "require_evidence": True}}
    case = Case(folder, variables, **{name: as_table(rows, name) for name, rows in inputs.items()})
    assert {"occurred_at", "served_at", "list_id", "rank"} < set(
        case.expected.input_columns.used_as
    )
    assert list(case.expected.caveats.caveat) == ["mixed_events"]
    return case


def owed_case(folder):
    """Every yardstick, under weights."""
    variables = {
        "audit_experiments": yardsticks.EXPERIMENTS,
        "audit_policy": {"min_group_size": 5, "fail_on": "any", "require_evidence": True},
    }
    inputs = {name: as_table(rows, name) for name, rows in yardsticks.shop(0).items()}
    return Case(folder, variables, **inputs)


def quota_case(folder):
    """No interactions at all, with a sample and a window."""
    options = {"sample": {"users": 60}, "window": {"served_days": 1}}
    variables = {
        "audit_experiments": {"main": {**yardsticks.EXPERIMENTS["target"], **options}},
        "audit_policy": {"min_group_size": 5, "fail_on": "any"},
    }
    inputs = {name: as_table(rows, name) for name, rows in yardsticks.shop(1).items()}
    return Case(folder, variables, **{name: inputs[name] for name in INPUTS[1:]})


@pytest.fixture(scope="module")
def cases(outside, tmp_path_factory):
    makers = {
        "demo": lambda folder: Case(folder, DEMO),
        "messy": messy_case,
        "drawn": drawn_case,
        "cut": cut_case,
        "unnamed": unnamed_case,
        "owed": owed_case,
        "quota": quota_case,
        "librec": lambda folder: Case(folder, librec_variables(outside)),
    }
    return cache(lambda name: makers[name](tmp_path_factory.mktemp(name)))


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


def assert_read_rightly(engine, run_query, case):
    name, _, options, shown, expected = CASES[case]
    if isinstance(expected, str):
        with pytest.raises(AuditError) as error:
            staging_sql(engine, run_query, name, options)
        assert expected in str(error.value)
    else:
        order = ", ".join(f"{column} nulls last" for column in shown.split(", "))
        _, rows = run_query(
            f"select {shown} from ({staging_sql(engine, run_query, name, options)}) as staged order by {order}"
        )
        assert list(map(tuple, rows)) == expected


@first_half
@pytest.mark.parametrize("case", [case for case in CASES if "records" not in case])
def test_postgres_reads_a_value_as_duckdb_does(postgres, case):
    """The server's time zone is that of Los Angeles."""
    with postgres_cursor(postgres) as cursor:

        def run_query(sql):
            cursor.execute(sql)
            return [column.name for column in cursor.description], cursor.fetchall()

        load_into_postgres(cursor, "given", table_of(*CASES[case][:2]))
        assert_read_rightly("postgres", run_query, case)


@first_half
def test_a_sample_that_postgres_draws_covers_the_whole_log(postgres):
    import ibis

    address = {"host": "127.0.0.1", "port": postgres["PGPORT"], "database": "postgres"}
    with postgres_cursor(postgres) as cursor:
        cursor.execute("create schema logs; set search_path = logs")
        warehouse = ibis.postgres.connect(
            user="auditor", password=PASSWORD, options="-c search_path=logs", **address
        )
        assert_a_sample_covers_the_whole(warehouse, partial(load_into_postgres, cursor))


@pytest.fixture(scope="class")
def spark(tmp_path_factory):
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, value in {**spark_environment(folder), "TZ": "UTC"}.items():
            patch.setenv(name, str(value))
        time.tzset()  # PySpark hands times over in this process's zone.
        session = (
            SparkSession.builder.master("local[1]")
            .config("spark.ui.showConsoleProgress", "false")
            .getOrCreate()
        )
        yield session
        session.stop()
    time.tzset()


def rows_of(spark, sql):
    rows = spark.sql(sql)
    return rows.columns, rows.collect()


@second_half
class TestSpark:
    @pytest.mark.parametrize("case", CASES)
    def test_spark_reads_a_value_as_duckdb_does(self, spark, case, tmp_path):
        pq.write_table(table_of(*CASES[case][:2]), tmp_path / "given.parquet")
        spark.read.parquet(str(tmp_path / "given.parquet")).createOrReplaceTempView("given")
        assert_read_rightly("spark", partial(rows_of, spark), case)

    def test_a_sample_that_spark_draws_covers_the_whole_log(self, spark, tmp_path):
        import ibis

        def load(name, rows):
            pq.write_table(rows, tmp_path / name)
            spark.read.parquet(str(tmp_path / name)).createOrReplaceTempView(name)

        assert_a_sample_covers_the_whole(ibis.pyspark.connect(spark), load)

    def test_a_frame_is_an_input_and_its_times_stay_utc_in_any_zone(self, spark):
        frame = spark.sql(
            "select 9007199254740993L as user_id, array('a', 'b') as item_id, "
            "timestamp '2026-07-01 23:30:00Z' as served_at"
        )
        spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
        try:
            [row] = as_table(frame, "served_lists").to_pylist()
        finally:
            spark.conf.set("spark.sql.session.timeZone", "UTC")
        assert row == {
            "user_id": 2**53 + 1,
            "item_id": ["a", "b"],
            "served_at": pd.Timestamp("2026-07-01 23:30Z"),
        }

    def test_times_need_a_session_in_utc(self, spark):
        def read(columns):
            spark.sql(f"select 1 as user_id, 1 as item_id{columns}").createOrReplaceTempView(
                "given"
            )
            return staging_sql("spark", partial(rows_of, spark), "interactions", {})

        spark.conf.set("spark.sql.session.timeZone", "Europe/London")
        try:
            assert spark.sql(read("")).count() == 1
            with pytest.raises(AuditError, match="Spark's time zone is Europe/London"):
                read(", 1768298400 as occurred_at")
        finally:
            spark.conf.set("spark.sql.session.timeZone", "UTC")

    @pytest.fixture
    def macros(self, spark):
        def execute(sql):
            names, rows = rows_of(spark, sql)
            return SimpleNamespace(description=[(own,) for own in names], fetchall=lambda: rows)

        inputs = {
            key: {"source": ["app", key]} for key in ("interactions", "items", "served_lists")
        }
        return Warehouse(
            SimpleNamespace(execute=execute), {"audit_inputs": inputs}, "spark"
        ).templates

    @pytest.mark.parametrize(
        ("other", "message"),
        [
            ("day=2/000000_0", None),
            ("late.parquet", "Spark would pass over .*late.parquet"),
            ("day=1/late/b.parquet", None),
            ("day=2/new.csv", "new.csv, but only Parquet is read here"),
            ("day=2/part-00000-tid-22-a.parquet", "a folder that Databricks writes"),
        ],
    )
    def test_every_file_of_a_folder_is_read_or_refused(
        self, spark, macros, tmp_path, other, message
    ):
        for name, columns in {"day=1/a.parquet": {}, other: {"algorithm": ["new"]}}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            pq.write_table(pa.table({"user_id": [1], **columns}), tmp_path / name)
        (tmp_path / "day=1_$folder$").touch()
        with pytest.raises(AuditError, match=message) if message else nullcontext():
            scan = macros["spark_parquet_files"](str(tmp_path), "x")
            counts = spark.sql(f"select count(*), count(algorithm) from {scan}").first()
            assert tuple(counts) == (2, 1)
            with pytest.raises(AuditError, match=r'a.parquet has no column "algorithm"'):
                macros["spark_parquet_files"](str(tmp_path), "x", ["userid", "algorithm"])

    def test_a_streams_folder_gives_its_committed_rows_and_a_part_of_it_is_refused(
        self, spark, macros, tmp_path
    ):
        spark.sql("select 1L as user_id, 1 as day").write.parquet(str(tmp_path / "in"))
        rows = spark.readStream.schema("user_id long, day int").parquet(str(tmp_path / "in"))
        sink = rows.writeStream.partitionBy("day").option("checkpointLocation", str(tmp_path / "c"))
        sink.trigger(availableNow=True).start(str(out := tmp_path / "out")).awaitTermination()
        assert macros["spark_parquet_files"](str(out / "day=1"), "x")
        pq.write_table(pa.table({"user_id": [2]}), out / "day=1" / "part-00001-uncommitted.parquet")
        scan = macros["spark_parquet_files"](str(out), "x")
        assert [row.user_id for row in spark.sql(f"select * from {scan}").collect()] == [1]
        assert len(find_files(Request("users", {"path": str(out)}, []))) == 1
        with pytest.raises(AuditError, match="a folder that Spark's streaming writes"):
            macros["spark_parquet_files"](str(out / "day=1"), "x")

    @pytest.mark.parametrize(("log", "folder", "name"), TABLE_FORMATS)
    def test_a_path_into_a_table_is_refused(self, spark, macros, tmp_path, log, folder, name):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"user_id": [1]}), tmp_path / folder / "part.parquet")
        scan = macros["spark_parquet_files"](str(tmp_path / folder), "x")
        assert spark.sql(f"select user_id from {scan}").count() == 1
        (tmp_path / log).parent.mkdir(exist_ok=True)
        (tmp_path / log).write_text("{}")
        if "partition_metadata" not in log:  # Spark cannot see a file whose name starts with a dot.
            with pytest.raises(AuditError, match=f"table of the format {name}"):
                macros["spark_parquet_files"](str(tmp_path / folder), "x")


@first_half
@pytest.mark.parametrize(
    "name", ["messy", "drawn", "cut", "unnamed", "owed", "quota", "librec", "demo"]
)
def test_postgres(cases, postgres, name):
    case, is_whole = cases(name), name not in ("librec", "demo")
    names = INPUTS[1:] if name == "quota" else INPUTS
    with postgres_cursor(postgres) as cursor:
        cursor.execute(f"create schema {name}")
        for own in names:
            file = "trained" if (name, own) == ("demo", "served_lists") else own
            load_into_postgres(
                cursor, f"{name}.{own}", pq.read_table(case.folder / f"{file}.parquet")
            )
    project = case.project(
        "postgres",
        {own: {"source": [name, own]} for own in names},
        audit_algorithms={},
        **({} if is_whole else {"audit_policy": POLICY}),
    )
    (project.folder / "models").mkdir()
    sources = {"sources": [{"name": name, "tables": [{"name": own} for own in names]}]}
    (project.folder / "models" / "sources.yml").write_text(json.dumps(sources))
    environment = {**postgres, "BIAS_AUDIT_SCHEMA": name, "BIAS_AUDIT_DIR": project.output}
    if name == "quota":
        with (project.folder / "dbt_project.yml").open("a") as file:
            file.write("\nmodels: {bias_audit: {+access: public}}\n")

    run(refresh_command(project, "postgres"), expect=1, **environment)
    assert project.values("select name from (show all tables) where 'audit__' in name") == []
    case.assert_same_marts(
        project, [] if is_whole else [*OF_TRAINING, *OF_THE_SETUP, *OF_THE_FILES]
    )
    if name == "owed":
        yardsticks.assert_like_pandas(bias_audit.open(project.output), yardsticks.shop(0))
    if name == "demo":
        (project.folder / "accepted.yml").write_text(
            "- {category: Action, reason: known, expires: 2999-01-01}"
        )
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
        assert project.values("select distinct category from findings where is_accepted") == [
            ("Action",)
        ]
    written = [
        path
        for folder in ("logs", "target", "output")
        for path in (project.folder / folder).rglob("*")
        if path.is_file()
    ]
    assert [path for path in written if PASSWORD.encode() in path.read_bytes()] == []


def parquet_inputs(case, names=INPUTS):
    return {name: {"path": str(case.folder / f"{name}.parquet")} for name in names}


@first_half
def test_spark_on_messy_lists_keeps_its_history(cases):
    case = cases("messy")
    project = case.project("spark", parquet_inputs(case))
    environment = {**spark_environment(case.folder / "conf"), "BIAS_AUDIT_DIR": project.output}
    run(refresh_command(project, "spark"), expect=1, **environment)
    case.assert_same_marts(project)
    # With this setting, the same data would repeat the first outcome and hide whether history was read.
    project.variables = project.variables.replace(
        '"require_evidence": true', '"require_evidence": false'
    )
    # Only monitoring reads history, so the other models stay as they are, and no run is recorded.
    selected = ["--select", "stg_audit__settings", "bias_audit.checks", "bias_audit.monitoring"]
    dbt = [BIN / "dbt", "run", "--target", "spark", "--vars", project.variables]
    run([*dbt, "--full-refresh", *selected], project.folder, **environment)
    with (project.folder / "dbt_project.yml").open("a") as file:
        file.write("models: {+materialized: table}\n")
    log = run([*dbt, "--select", "audit_runs"], project.folder, expect=1, **environment)
    assert "sets `+materialized: table` for bias-audit's models too" in log
    tables = f"{project.folder}/spark-warehouse/main_bias_audit.db"
    statuses = duckdb.sql(f"select distinct status from '{tables}/findings/*.parquet'")
    assert statuses.fetchall() == [("persisting",)]
    assert len(duckdb.sql(f"select distinct run_id from '{tables}/audit_runs/*.parquet'")) == 1


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("cut", marks=second_half),
        pytest.param("unnamed", marks=second_half),
        pytest.param("owed", marks=first_half),
    ],
)
def test_spark_cuts_searches_and_owes_alike(cases, name):
    case = cases(name)
    project = case.project("spark", parquet_inputs(case))
    environment = {**spark_environment(case.folder / "conf"), "BIAS_AUDIT_DIR": project.output}
    run(refresh_command(project, "spark"), expect=1, **environment)
    case.assert_same_marts(project)
    if name == "owed":
        yardsticks.assert_like_pandas(bias_audit.open(project.output), yardsticks.shop(0))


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


@second_half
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
    case.assert_same_marts(project, OF_THE_FILES)

    def lists(source):
        return duckdb.sql(
            f"select user_id, item_id, rank, score from {source} order by all"
        ).fetchall()

    on_spark = (
        f"'{project.folder}/spark-warehouse/*/audit_step_lists/*.parquet' where user_id is not "
        "null and path not like '%, -1, 0)'"
    )
    assert lists(on_spark) == lists(f"'{case.folder}/trained.parquet'")


@second_half
def test_a_cohort_too_big_for_one_executor(outside, tmp_path):
    built = Built(librec_variables(outside), "int_audit__splits")
    pq.write_table(built.tables["int_audit__splits"], tmp_path / "splits.parquet")
    script = Path(__file__).with_name("support") / "too_big_for_an_executor.py"
    environment = spark_environment(tmp_path / "conf")
    run([sys.executable, script], tmp_path, BIAS_AUDIT_MEMORY="1MB", **environment)
    outcome = json.loads((tmp_path / "outcome.json").read_text())
    print(outcome)
    assert outcome["popular_lists_are_equal"]
    assert outcome["mllib_ndcg"] == pytest.approx(outcome["implicit_ndcg"], abs=0.02)
    assert outcome["long_mllib_ndcg"] == pytest.approx(outcome["implicit_ndcg"], abs=0.02)
    tables = {path.name for path in (tmp_path / "spark-warehouse").iterdir()}
    assert tables == {"audit_step_lists", "audit_step_fits"}, "A checkpoint was left behind."
    assert "bpr needs about 0.01 GB" in outcome["refusal"]
