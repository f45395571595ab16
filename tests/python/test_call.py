"""bias_audit.audit(), bias_audit.open() and `bias-audit check`."""

import copy
import json
import multiprocessing
import os
import pickle
import random
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import bias_audit
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from bias_audit import AuditError, layout
from bias_audit.publishing.history import THIS_RUN
from support import release
from support.audits import Built, table
from support.builds import BIN, ROOT, Build, run
from support.cases import MIXED_EXPERIMENTS, timed_inputs
from support.compare import assert_same_audit, assert_same_rows
from support.refreshes import command
from support.words import unmarked

NAMES = ("interactions", "items", "served_lists", "users")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Everyone chose as much of A as of B. `live` shows 80% A."""
    folder = tmp_path_factory.mktemp("files")
    release.serve(folder, {"live": 0.8, "fair": 0.5})
    return {name: folder / f"{name}.csv" for name in NAMES}


@pytest.fixture(scope="module")
def frames(files):
    return {name: pd.read_csv(path) for name, path in files.items()}


@pytest.fixture(scope="module")
def result(frames):
    return bias_audit.audit(**frames, groups=["plan"])


def test_the_result_has_the_verdict_the_tables_and_a_summary(result):
    assert not result.passed
    assert set(result.findings.algorithm) == {"live"}
    assert result.findings.impact.is_monotonic_decreasing
    assert result.query("select count(*) as n from exposure").n[0] == 6
    assert unmarked(result).startswith("Failed: live has 1 problem.")
    assert re.search(
        r"A is 80% of what live shows, and 50% of what they chose.*<img src=\"data:image/svg",
        unmarked(result._repr_html_()),
        re.DOTALL,
    )
    with pytest.raises(AuditError, match="read-only"):
        result.query("delete from findings")
    with pytest.raises(AuditError, match="The tables are: accuracy"):
        result.query("from finding")


def test_a_query_may_pivot_but_not_write_the_pivot(result):
    pivot = "pivot bias_disparity on category using max(excess_disparity) group by algorithm"
    expected = result.bias_disparity.groupby(["algorithm", "category"]).excess_disparity.max()
    with pytest.raises(AuditError, match="read-only"):
        result.query(f"create or replace table bias_disparity as {pivot}")
    assert result.query(pivot).set_index("algorithm").stack().to_dict() == expected.to_dict()


def test_the_demo_equals_dbts_in_every_table_and_in_its_report(demo, tmp_path):
    def without_the_run(page):
        return re.sub(r"base64,[^\"]*|run [-0-9a-f]{36},\s+[-0-9 :]+", "", page)

    built, called = bias_audit.open(demo.output), bias_audit.audit(settings={})
    assert built.tables == called.tables
    assert_same_audit(built, called)
    called.save_report(tmp_path / "report.html")
    assert without_the_run(
        (tmp_path / "report.html").read_text(encoding="utf-8")
    ) == without_the_run(demo.page)


@pytest.mark.integration
def test_random_settings_and_an_edited_model_change_the_call_and_dbt_alike(tmp_path, monkeypatch):
    project, draw = tmp_path / "project", random.Random(0)
    for name in ("macros", "models", "seeds", "tests/data"):
        shutil.copytree(ROOT / name, project / name)
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, project)
    model = project / "models" / "marts" / "measures" / "int_audit__user_scores.sql"
    model.write_text(model.read_text().replace("avg(miscalibration)", "avg(miscalibration) + 100"))

    inputs = {}
    for name, rows in timed_inputs(1).items():
        table(rows).to_pandas().to_csv(tmp_path / f"{name}.csv", index=False)
        inputs[name] = {"path": str(tmp_path / f"{name}.csv")}
    inputs["served_lists"]["padding"] = ""
    options = MIXED_EXPERIMENTS.values()
    # dbt must not render a name as a template.
    experiments = {
        f"it's {{{{ x }}}} {n}00%/..": {
            **own,
            "user_weight": draw.choice(["slots", "equal"]),
            "history_weight": draw.choice(["pairs", "events", "weight"]),
        }
        for n, own in enumerate(options)
    }
    policy = {"min_group_size": 2, "tolerance": draw.random() / 5}
    settings = {
        "audit_inputs": inputs,
        "audit_experiments": experiments,
        "audit_policy": policy,
        "audit_publish_user_level": True,
    }

    assert bias_audit.audit(settings=settings).calibration.miscalibration.max() < 5
    monkeypatch.setattr(layout, "PROJECT_FOLDER", project)
    called = bias_audit.audit(settings=settings)
    assert called.calibration.miscalibration.min() > 99
    # Without its tests a build is not published, which the demo's build covers.
    build = Build(tmp_path).run(settings, "build", "--exclude-resource-type", "test", cwd=project)
    with duckdb.connect(build.output / "warehouse.duckdb") as warehouse:
        for name in set(called.tables) - set(THIS_RUN):
            built = warehouse.table(f"main_bias_audit.{name}").df()
            assert_same_rows(built, getattr(called, name), name)


def as_typed_pandas(frame):
    kinds = {name: "Int64" if frame[name].dtype == int else "category" for name in frame.columns}
    return frame.astype(kinds).set_index(list(frame.columns[:2]))


@pytest.mark.parametrize(
    "kind",
    [as_typed_pandas, pl.from_pandas, lambda f: pl.from_pandas(f).lazy(), pa.table, duckdb.from_df],
)
def test_every_kind_of_frame_gives_the_same_rows(frames, kind):
    def staged(inputs):
        names = [f"stg_audit__{name}" for name in NAMES]
        built = Built({"audit_experiments": {"main": {"groups": ["plan"]}}}, *names, **inputs)
        return [
            built.connection.from_arrow(built.tables[name]).order("all").fetchall()
            for name in names
        ]

    assert staged({name: kind(frame) for name, frame in frames.items()}) == staged(frames)


def test_awkward_pandas_columns_mean_what_they_say_and_are_not_changed(frames):
    lists = frames["served_lists"].assign(
        served_at=pd.Timestamp("2026-07-01 10:00", tz="Europe/Berlin"), extra=object()
    )
    users = frames["users"].assign(
        user_id=lambda f: [n if n % 2 else str(n) for n in f.user_id],
        age=lambda f: pd.cut(range(len(f)), [-1, 99, 999]),
    )
    before = lists.copy(), users.copy()
    found = bias_audit.audit(frames["interactions"], frames["items"], lists, users, groups=["age"])
    assert set(found.recommendations.served_at) == {pd.Timestamp("2026-07-01 08:00")}
    assert found.cohorts[["user_group", "user_count"]].values.tolist() == [
        ["(-1, 99]", 100],
        ["(99, 999]", 200],
        ["all", 300],
    ]
    pd.testing.assert_frame_equal(lists, before[0])
    pd.testing.assert_frame_equal(users, before[1])


def test_columns_are_mapped_in_every_input_that_has_them(frames, result):
    renamed = {
        name: frame.rename(columns={"item_id": "sku", "category": "shelf"})
        for name, frame in frames.items()
    }
    inputs = {**renamed, "served_lists": frames["served_lists"]}
    found = bias_audit.audit(
        **inputs, columns={"item_id": "sku", "category": "shelf"}, groups="plan"
    )
    assert_same_rows(result.bias_disparity, found.bias_disparity, "bias_disparity")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"columns": {"category": "categry"}},
            'items has no column "categry". It has: item_id, category. Did you mean "category"? '
            'Map it with columns={"category": NAME}.',
        ),
        ({"columns": {"sku": "item_id"}}, "Write our name first"),
        ({"groups": ["pln"]}, 'users has no column "pln"'),
        ({"list_lenght": 5}, '- list_lenght is not a setting. Did you mean "list_length"?'),
        (
            {"policy": {"tolerance": 10}},
            "- policy.tolerance is 10. Use a decimal number from 0 to 1.",
        ),
        ({"items": None}, "items is missing. Pass items too."),
        ({"users": 5}, "users is a int. Pass a path"),
        ({"items": "nowhere.csv"}, "items is 'nowhere.csv', but there is no file"),
        (
            {"compare_to": "life"},
            'compare_to is "life", which has no list to audit. Did you mean "live"?',
        ),
        (
            {"served_lists": pd.DataFrame({"user_id": [1], "item_id": ["A1 A2"]})},
            'Pass list_separator=" "',
        ),
        ({"settings": {"groups": ["plan"]}}, "Its keys are a project's vars"),
    ],
)
def test_a_mistake_is_named_in_the_calls_own_terms(frames, arguments, message):
    with pytest.raises(AuditError) as error:
        bias_audit.audit(**{**frames, **arguments})
    assert message in str(error.value)


@pytest.mark.integration
def test_calls_in_threads_share_nothing_say_nothing_and_leave_no_files(
    files, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    def slots(length):
        found = bias_audit.audit(**files, list_length=length, algorithms={"most_popular": {}})
        return found.query(
            "select max(rank) as longest from recommendations where algorithm = 'live'"
        ).longest[0]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(slots, [3, 4, 5, 6])) == [3, 4, 5, 6]
    assert list(tmp_path.iterdir()) == []
    assert capfd.readouterr() == ("", "")


@pytest.mark.integration
def test_importing_is_light_and_a_call_needs_neither_dbt_nor_plotting(files):
    script = f"""
import sys, bias_audit
assert "duckdb" not in sys.modules
print(bias_audit.audit(**{ {name: str(path) for name, path in files.items()} }))
assert not {{"dbt", "matplotlib", "numba", "pandas", "polars"}} & set(sys.modules)
"""
    assert "has 1 problem" in run([sys.executable, "-c", script])


@pytest.mark.integration
def test_ctrl_c_stops_a_long_query_and_leaves_no_files(tmp_path):
    script = """
import bias_audit, duckdb
from bias_audit.inprocess.warehouse import Warehouse
def endless(self, path, config):
    print(flush=True)
    self._execute("select sum(hash(range)) from range(1000000000000)")
Warehouse._build_sql = endless
try:
    bias_audit.audit(settings={})
except KeyboardInterrupt:
    print("stopped")
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", "import signal; signal.signal(2, signal.default_int_handler)" + script],
        stdout=subprocess.PIPE, text=True, env=environment,
    ) as process:  # fmt: skip
        process.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert process.communicate(timeout=20)[0] == "stopped\n"
        finally:
            process.kill()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.integration
def test_ctrl_c_at_any_moment_of_a_lazy_table_is_a_keyboard_interrupt_and_loses_nothing(files):
    script = """
import bias_audit, faulthandler, os, signal, sys, threading
faulthandler.dump_traceback_later(120, exit=True)
signal.signal(2, signal.default_int_handler)
result, calm = (bias_audit.audit(*sys.argv[1:], groups=["plan"]) for _ in range(2))
endless = "select sum(hash(range)) from range(1000000000000)"
for step in range(30):
    # Python drops a Ctrl-C that lands in a finalizer, and a user would press it again.
    (again := threading.Timer(10, os.kill, [os.getpid(), 2])).start()
    try:
        threading.Timer(0.01 + 0.003 * step, os.kill, [os.getpid(), 2]).start()
        [getattr(result, name) for name in result.tables if step % 3]
        result.query(endless)
    except KeyboardInterrupt:
        again.cancel()
print(all(len(getattr(result, name)) == len(getattr(calm, name)) for name in calm.tables))
"""
    assert run([sys.executable, "-c", script, *files.values()]).endswith("True\n")


@pytest.mark.integration
def test_a_result_comes_back_from_another_process_whole(result, demo):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        returned = pool.apply(copy.copy, [result])
    assert_same_audit(result, returned, [])
    assert (returned.passed, unmarked(returned)) == (result.passed, unmarked(result))
    opened = bias_audit.open(demo.output)
    assert repr(pickle.loads(pickle.dumps(opened))) == repr(opened)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
@pytest.mark.integration
def test_a_kept_result_holds_no_thread_and_a_dropped_one_is_freed_at_once(files):
    script = """
import bias_audit, duckdb, gc, os, sys, time
gc.disable()

def threads():
    time.sleep(0.05)
    return len(os.listdir("/proc/self/task"))

counts, kept = [], []
for _ in range(3):
    kept.append(bias_audit.audit(*sys.argv[1:]))
    kept[-1].exposure
    # A thread that has been told to end stays listed for a moment.
    counts.append(min(threads() for _ in range(10)))
connection = kept.pop()._tables.connection
try:
    connection.execute("select 1")
except duckdb.ConnectionException:
    print(counts[-1] - counts[0])
"""
    assert int(run([sys.executable, "-c", script, *files.values()])) <= 0


@pytest.mark.parametrize("name", ["p 1", "it's $HOME", "./-p"])
@pytest.mark.integration
def test_a_printed_command_can_be_pasted(files, tmp_path, name):
    flags = [f"--{key.replace('_', '-')}={path}" for key, path in files.items()]
    printed = command("check", *flags, "--write-project", name, cwd=tmp_path, expect=1)
    printed += command("init", f"{name}2", cwd=tmp_path)
    for line in re.findall("bias-audit refresh .*", printed):
        [folder] = run(
            ["sh", "-c", line.replace("bias-audit refresh", "ls -d", 1)], tmp_path
        ).splitlines()
        assert (tmp_path / folder / "dbt_project.yml").exists()
    assert printed.count("bias-audit refresh ") == 2


def check(files, *options):
    flags = [part for name, path in files.items() for part in (f"--{name.replace('_', '-')}", path)]
    return subprocess.run(
        [BIN / "bias-audit", "check", *flags, *options], capture_output=True, text=True
    )


@pytest.mark.integration
def test_check_exits_as_refresh_does(files):
    mix = ["--group", "plan", "--set", "sample.users=5", "--set", "sample.shares.plan.none=1"]
    assert "only 0 in the group none" in check(files, *mix).stderr
    assert (done := check(files, "--set", "policy.tolerance=0.9")).returncode == 0
    assert done.stdout.startswith("Passed: the audit found no category")
    assert (done := check(files, "--set", "policy.min_group_size=999")).returncode == 1
    assert "No verdict: nothing could be judged." in done.stdout
    assert (done := check(files, "--column", "item_id=sku")).returncode == 2
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 1)
    assert "Map it with --column item_id=NAME" in done.stderr


@pytest.mark.integration
def test_check_writes_json_a_report_and_the_project_that_repeats_it(files, tmp_path):
    project = Build(tmp_path / "nightly")
    options = ["--group", "plan", "--set", "compare_to=fair", "--report", tmp_path / "report.html"]
    done = check(files, *options, "--format", "json", "--write-project", project.folder)
    summary = json.loads(done.stdout)
    assert (
        done.returncode,
        summary["passed"],
        summary["fail_on"],
        len(summary["regressions"]),
    ) == (1, False, "regression", 6)
    assert ">Against “fair”</h3>" in (tmp_path / "report.html").read_text(encoding="utf-8")

    command("refresh", project.folder, expect=1)
    repeated = json.loads((project.output / "findings.json").read_bytes())
    assert (repeated["outcome"], repeated["headlines"]) == (
        summary["outcome"],
        summary["headlines"],
    )
    assert not bias_audit.open(project.folder).passed

    # A wrong column stops the next refresh before dbt has even been loaded.
    settings = project.folder / "dbt_project.yml"
    settings.write_text(settings.read_text().replace("[plan]", "[pln]"))
    log = run([BIN / "bias-audit", "refresh", project.folder], expect=2, PYTHONPROFILEIMPORTTIME=1)
    assert 'has no column "pln"' in log
    assert "dbt.cli" not in log
