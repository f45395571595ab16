"""Nightly use: history, alarms, and never a bad audit. The tests continue one project's story.

The slow ones run dbt, as does the released project in test_release.py.
"""

import io
import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import bias_audit
import duckdb
import pytest
from bias_audit import AuditError, __version__
from bias_audit.cli.main import main
from bias_audit.inprocess import warehouse
from bias_audit.publishing.history import copy_history
from support.builds import BIN, ROOT, run
from support.nights import Nights
from support.refreshes import ENVIRONMENT
from support.words import unmarked

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    project = Nights(tmp_path_factory.mktemp("nights") / "my project")
    project.first_night = project.serve(0.5).refresh()
    return project


def test_a_bias_appears_is_not_excused_by_short_input_and_is_fixed(nights):
    assert "Baseline set: the audit found no category" in nights.first_night
    assert nights.statuses() == {}

    # A notebook has the audit open for writing, and the package moved.
    hold = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); c.sql('create table mine as select "
        "1'); print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", hold, nights.output / "audit.duckdb"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as notebook:
        notebook.stdout.readline()
        (nights.folder / "dbt_packages" / "bias_audit").unlink()
        nights.serve(0.8).stop_before("findings.json")
        notebook.kill()
    # That run replaced audit.duckdb, but told nobody. The retry does.
    stopped = nights.run_ids()
    summary = nights.refresh(expect=1)
    assert nights.run_ids() == stopped
    assert (nights.folder / "dbt_packages" / "bias_audit").resolve() == ROOT
    assert json.loads((nights.output / "findings.json").read_bytes())["run_id"] == stopped[-1]
    assert "It is new since the last run." in summary
    assert "A is 80% of what served shows, and 50% of what they chose." in summary
    assert nights.statuses() == {"A": "new", "B": "new"}

    until = ("--reason", "Sale: 50% #1", "--expires", "30d")
    assert 'Did you mean "served"?' in nights.command(
        "accept", "--algorithm", "servd", *until, expect=2
    )
    story = nights.value("select story_id from stories")
    assert f"(problem {story})" in summary
    assert nights.value("select distinct story_id from audit_story_history") == story
    assert "Accepted 2 findings" in nights.command("accept", "--story", story, *until)

    # Only the copy in marts/ is left of the history.
    (nights.output / "audit.duckdb").unlink()
    nights.serve(0.5, users=150).refresh(expect=1)
    assert nights.value("select reason from gate") == "input_shrank"
    assert "history was restored" in nights.page
    assert nights.values("select distinct accepted_reason from findings") == [("Sale: 50% #1",)]
    (nights.folder / "accepted.yml").unlink()
    assert nights.statuses() == {"A": "unconfirmed", "B": "unconfirmed"}
    assert "The input shrank sharply" in nights.page

    nights.serve(0.5).refresh()
    assert nights.statuses() == {"A": "resolved", "B": "resolved"}
    assert len(nights.run_ids()) == 4
    assert ">Trend</h3>" in nights.page


def test_failures_leave_the_last_good_audit_and_the_next_refresh_succeeds(nights):
    before, runs = nights.published(), nights.run_ids()

    (nights.folder / "served_lists.csv").write_text("user_id,item_id,rank\n1,A1,first\n")
    message = nights.refresh(expect=2)
    assert "served_lists.csv, line 2: rank is 'first'" in message
    assert len(message.splitlines()) == 1

    process = nights.serve(0.5).start(paused_at="work/history/audit_runs.parquet")
    busy = f"bias-audit: Another refresh is using {nights.output}. Try again when it ends.\n"
    assert nights.refresh(expect=2) == busy
    nights.kill(process)
    assert nights.published() == before
    nights.refresh()
    assert nights.run_ids()[:-1] == runs


def test_a_newer_or_damaged_history_is_refused(nights, tmp_path):
    (tmp_path / "output").mkdir()
    path = shutil.copy(nights.output / "audit.duckdb", tmp_path / "output")
    assert copy_history().keys() == {
        "audit_runs",
        "audit_history",
        "audit_check_history",
        "audit_story_history",
    }
    with duckdb.connect(path) as connection:
        assert connection.sql(
            "select tags['storage_version'] from duckdb_databases() where database_name = 'audit'"
        ).fetchall() == [("v1.2.0+",)]
        connection.execute("update audit_runs set format_version = 3")
    with pytest.raises(AuditError, match="history format 3, from a newer bias-audit"):
        copy_history()
    (tmp_path / "output" / "audit.duckdb").write_bytes(b"damaged")
    with pytest.raises(AuditError, match="restore it from a backup"):
        copy_history()
    (tmp_path / "output" / "marts").mkdir()
    (tmp_path / "output" / "audit.duckdb").rename(
        tmp_path / "output" / "marts" / "audit_runs.parquet"
    )
    with pytest.raises(AuditError, match="the last copy of its history"):
        copy_history()


def test_the_command_refuses_mistakes_and_answers_without_heavy_imports(nights, tmp_path):
    assert "already has dbt_project.yml" in run(
        [BIN / "bias-audit", "init", nights.folder], expect=2
    )
    assert "has no dbt_project.yml" in run([BIN / "bias-audit", "refresh", tmp_path], expect=2)
    assert "There is no audit at" in run([BIN / "bias-audit", "query", "select 1"], expect=2)
    private = [BIN / "bias-audit", "query", "from splits", nights.folder]
    assert "Set audit_publish_user_level" in run(private, expect=2, BIAS_AUDIT_DIR="output")
    imports = run([BIN / "bias-audit", "--version"], PYTHONPROFILEIMPORTTIME=1)
    assert f"bias-audit {__version__}" in imports
    assert "duckdb" not in imports


def test_a_closed_pipe_changes_no_exit_code(nights, tmp_path):
    def status(*arguments):
        reader, writer = os.pipe()
        os.close(reader)
        environment = {**os.environ, **ENVIRONMENT, "PYTHONUNBUFFERED": "1"}
        with os.fdopen(writer, "w") as unread:
            command = [*nights.program, *arguments]
            return subprocess.call(command, stdout=unread, stderr=unread, env=environment)

    assert status("refresh", nights.serve(0.8).folder) == 1
    assert status("refresh", tmp_path) == 2
    assert status("query", "from findings", nights.folder) == 0


@pytest.mark.slow
def test_twenty_kills_at_seeded_moments(tmp_path):
    project, moments = Nights(tmp_path / "project", uses_dbt=True).serve(0.5), random.Random(0)
    project.refresh()
    started = time.monotonic()
    project.refresh()
    duration, runs = time.monotonic() - started, project.run_ids()
    for number in range(20):
        process = project.start()
        # Half fall in the last tenth, where the report is drawn and published.
        time.sleep(duration * moments.uniform(0.9 if number % 2 else 0, 1))
        project.kill(process)
        survived = project.run_ids()
        assert survived[: len(runs)] == runs
        assert len(survived) - len(runs) in (0, 1)
        project.refresh()
        runs = project.run_ids()
        assert survived in (runs[:-1], runs)  # The retry of a stopped run finishes that run.


@pytest.mark.slow
@pytest.mark.parametrize(
    "step",
    [
        ".unannounced",
        "audit.duckdb",
        "findings.json",
        "marts/audit_runs.parquet",
        "summary.md",
        ".unannounced remove",
    ],
)
def test_a_retry_after_a_kill_at_any_step_equals_a_run_that_was_never_stopped(
    tmp_path, unstopped, step
):
    project, first_night = unstopped
    expected = outcome(project)
    shutil.move(project.output, tmp_path / "unstopped")
    shutil.copytree(first_night, project.output)
    try:
        project.stop_before(*step.split())
        project.refresh(expect=1)
        assert outcome(project) == expected
    finally:
        shutil.rmtree(project.output)
        shutil.move(tmp_path / "unstopped", project.output)


@pytest.fixture(scope="module")
def unstopped(tmp_path_factory):
    project = Nights(tmp_path_factory.mktemp("unstopped") / "project", uses_dbt=True)
    project.serve(0.5).refresh()
    first_night = shutil.copytree(project.output, project.folder.parent / "first night")
    project.serve(0.8).refresh(expect=1)
    return project, first_night


def outcome(project):
    """What is published, apart from run ids and times."""
    files = {path.relative_to(project.output) for path in project.output.rglob("*")}
    texts = [(project.output / name).read_text() for name in ("findings.json", "summary.md")]
    assert all(project.run_ids()[-1] in text for text in [*texts, project.page])
    return (
        {file for file in files if file.parts[0] != "work"},
        [re.sub(r"[-0-9a-f]{36}|\d{4}-\d\d-\d\d[ T][\d:.]+", "", text) for text in texts],
        project.values("select * exclude (run_id, run_at) from audit_history order by all"),
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("room_for", "share", "status"),
    [("audit", 0, 2), ("audit", 0.3, 2), ("audit", 1, 2), ("warehouse", 0.9, 0)],
)
def test_a_full_disk(tmp_path, room_for, share, status):
    """The disk fills early, midway, while publishing, or as the working file closes after that."""
    project = Nights(tmp_path / "project", uses_dbt=True).serve(0.5)
    project.output.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", project.output]
    ).returncode:
        pytest.skip("needs the right to mount a small file system")
    try:
        project.refresh()
        before, runs = project.published(), project.run_ids()
        room = int(share * (project.output / f"{room_for}.duckdb").stat().st_size)
        (project.output / "warehouse.duckdb").unlink()
        shutil.rmtree(project.output / "work")
        filler = project.output / "filler"
        filler.write_bytes(bytes(shutil.disk_usage(project.output).free - room))
        message = project.refresh(expect=status)
        if status:
            assert "space" in message.lower()
            assert project.published() == before
        else:
            assert project.run_ids()[:-1] == runs
            runs = project.run_ids()
        filler.unlink()
        project.refresh()
        assert project.run_ids()[:-1] == runs
    finally:
        subprocess.run(["umount", project.output], check=True)


def test_accepting_all_leaves_alone_what_was_accepted_since_the_last_run(tmp_path):
    nights = Nights(tmp_path).serve(0.8)
    nights.refresh()

    def accept(*flags):
        return nights.command("accept", "--reason", "known", *flags)

    accept("--category", "A", "--expires", "2999-01-01")
    assert "Accepted 1 finding" in accept("--all", "--expires", "9999-12-31")
    assert "no finding to accept" in accept("--all", "--expires", "9999-12-31")
    assert "accepts 1 of them for longer" in accept("--category", "B", "--expires", "30d")
    nights.refresh()
    assert nights.values("select category, year(accepted_until) from findings order by 1") == [
        ("A", 2999),
        ("B", 9999),
    ]


def test_an_audit_that_is_cut_short_or_overwritten_anywhere_gives_a_message(nights, tmp_path):
    whole, file = (
        (nights.output / "audit.duckdb").read_bytes(),
        tmp_path / "output" / "audit.duckdb",
    )
    file.parent.mkdir()
    messages = []
    for place in range(0, len(whole), len(whole) // 8):
        for content in (whole[:place], whole[:place] + b"x" * 99 + whole[place + 99 :]):
            file.write_bytes(content)
            try:
                result = bias_audit.open(file)
                assert result.passed in (True, False) and unmarked(result)
                assert all(getattr(result, name) is not None for name in result.tables)
            except AuditError as error:
                messages.append(str(error))
            with redirect_stderr(io.StringIO()) as printed, chdir(tmp_path):
                main(["accept", "--all", "--reason", "known", "--expires", "1d"])
            assert "Traceback" not in printed.getvalue()
    assert len(messages) >= 8
    assert all("restore it from a backup" in message for message in messages)


def test_a_clock_that_goes_back_does_not_reorder_the_runs(tmp_path, monkeypatch):
    project = Nights(tmp_path / "project")
    project.serve(0.8).refresh()
    with monkeypatch.context() as patch:
        yesterday = datetime.now(UTC) - timedelta(days=1)
        patch.setattr(warehouse, "datetime", SimpleNamespace(now=lambda _: yesterday))
        summary = project.serve(0.5).refresh()
    assert re.search(r"1,4[34]\d minutes lie between this machine's clock", summary)
    assert project.statuses() == {"A": "resolved", "B": "resolved"}
    assert "machine's clock" not in project.serve(0.81).refresh(expect=1)
    assert project.values(
        "select finding_status from audit_history where category = 'A' order by run_at"
    ) == [("new",), ("resolved",), ("new",)]
