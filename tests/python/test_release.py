"""The two promises: programs written against a release work, and what it stored opens whole."""

import inspect
import json
import re
import shutil
from functools import reduce

import bias_audit
import duckdb
import pytest
from bias_audit import workspace
from bias_audit.api.tables import RECORDED_AT_ONCE
from bias_audit.reports.page.experiment import Experiment
from bias_audit.settings.algorithms import TYPES
from bias_audit.settings.rules import rule_of
from bias_audit.settings.schema import Settings
from support import release
from support.builds import BIN, ROOT, run, write_csv
from support.compare import assert_same_rows
from support.refreshes import command
from support.words import unmarked

FIRST, SECOND, THIRD = (
    json.loads((folder / "surface.json").read_text())
    for folder in (release.FIRST, release.SECOND, release.THIRD)
)
CODES = FIRST["exit_codes"]
STATES = (
    "select distinct algorithm, status, is_accepted, has_settings_changed from findings order by 1"
)
each_release = pytest.mark.parametrize("surface", [FIRST, SECOND], ids=lambda own: own["commit"])
each_folder = pytest.mark.parametrize(
    "folder", [release.FIRST, release.SECOND], ids=["470eb1b", "9000337"]
)


@pytest.mark.parametrize("surface", [FIRST, SECOND, THIRD], ids=lambda own: own["commit"])
def test_every_table_column_file_and_key_is_still_published(surface, demo):
    outputs = release.outputs_of(demo)
    for table, columns in surface["tables"].items():
        # New columns come last, for programs that read by position.
        assert list(outputs["tables"][table].items())[: len(columns)] == list(columns.items())
        # The macro has_columns() would take a narrower table for a stranger's.
        assert len(columns) >= min(len(outputs["tables"][table]) / 2, 8), table
    assert set(surface["files"]) <= set(outputs["files"])
    assert surface["findings_json"].items() <= outputs["findings_json"].items()
    assert set(surface["findings_json_row"]) <= set(outputs["findings_json_row"])


@each_release
def test_every_var_and_choice_is_still_a_setting(surface):
    def forms(rules):
        return [form for rule in rules if rule for form in rule.get("anyOf", [rule])]

    schema = rule_of(Settings)
    for entry in surface["vars"]:
        path, _, choice = entry.partition("=")
        rules = [schema]
        for key in path.split("."):
            rules = forms(
                rule.get("properties", {}).get(key)
                or rule.get("additionalProperties")
                or rule.get("items")
                for rule in rules
            )
        assert any(not choice or choice in rule.get("enum", []) for rule in rules), entry
    for kind, keys in surface["algorithms"].items():
        assert set(keys) <= TYPES[kind].model_fields.keys()


@each_release
def test_every_command_and_flag_is_still_offered(surface):
    for name, words in surface["commands"].items():
        text = run([BIN / "bias-audit", *name.split(), "--help"], COLUMNS=200)
        assert set(words) <= set(re.findall(r"[-\w]+", text))


@each_release
def test_the_protocol_keeps_its_names_and_their_order(surface):
    names, released = release.protocol_names(), surface["protocol"]
    assert names["TrainingData"][: len(released["TrainingData"])] == released["TrainingData"]
    assert names["Recommender"] == released["Recommender"]


def test_every_python_name_takes_the_arguments_that_it_took():
    for name, released in SECOND["python"].items():
        found = reduce(getattr, name.split("."), bias_audit)
        parameters = inspect.signature(found).parameters if released else {}
        by_place = [own for own in released or [] if not own.startswith("*")]
        assert list(parameters)[: len(by_place)] == by_place, name
        assert {own.lstrip("*") for own in released or []} <= parameters.keys(), name
        assert all(parameters[own].kind != inspect.Parameter.KEYWORD_ONLY for own in by_place), name
    assert set(SECOND["figures"]) <= Experiment.FIGURES.keys()


def test_every_environment_variable_is_still_read(monkeypatch, tmp_path):
    ours = {"BIAS_AUDIT_DIR": tmp_path, "BIAS_AUDIT_THREADS": 3, "BIAS_AUDIT_MEMORY": "2GB"}
    for name, value in ours.items():
        monkeypatch.setenv(name, str(value))
    assert (workspace.output_folder(), workspace.thread_count()) == (tmp_path, 3)
    assert workspace.memory_limit() == 2 * 10**9
    in_profile = re.findall(r"env_var\('(\w+)'", (ROOT / "profiles.yml").read_text())
    assert set(FIRST["environment"]) <= {*ours, *in_profile}


def stored_runs(project):
    """The release's three runs."""
    runs = "select run_id from audit_runs order by run_at limit 3"
    return [
        project.values(
            f"select {', '.join(FIRST['tables'][table])} from {table} where run_id in ({runs}) order by all"
        )
        for table in ("audit_runs", "audit_history")
    ]


@pytest.mark.integration
def test_a_released_project_goes_on_under_dbt_and_no_failure_touches_its_audit(tmp_path):
    project = release.restore_project(release.FIRST, tmp_path / "project")

    def refresh(expect):
        arguments = [BIN / "bias-audit", "refresh", project.folder]
        return run(arguments, expect=CODES[expect], BIAS_AUDIT_DIR="output")

    def dbt_build(expect, *options):
        arguments = [BIN / "dbt", "build", *options]
        return run(arguments, project.folder, CODES[expect], BIAS_AUDIT_DIR="output")

    assert project.values(STATES) == [
        ("campaign", "persisting", True, False),
        ("live", "persisting", False, False),
        ("mended", "resolved", False, False),
    ]
    before = stored_runs(project)
    refresh("could_not_run")  # Its inputs are not there yet.

    release.serve(project.folder, {"live": 0.8, "campaign": 0.8, "mended": 0.8})
    (project.output / "warehouse.duckdb").write_bytes(b"half written")
    refresh("breach")
    assert project.values(STATES) == [
        ("campaign", "persisting", True, False),
        ("live", "persisting", False, False),
        ("mended", "new", False, False),
    ]
    assert stored_runs(project) == before
    assert project.value("select count(*) from audit_runs") == 4
    # The same rows give the same fingerprint as they did then.
    assert project.value("select count(distinct interactions_fingerprint) from audit_runs") == 1

    published = project.published()
    assert "unchanged" in dbt_build("breach", "--select", "findings+")
    (project.folder / "served_lists.csv").write_text("user_id,item_id,rank\n1,A1,first\n")
    [message] = refresh("could_not_run").splitlines()
    assert "served_lists.csv, line 2: rank is 'first'" in message
    assert project.published() == published

    release.serve(project.folder, {"live": 0.8, "campaign": 0.8, "mended": 0.5})
    dbt_build("within_policy", "--full-refresh")
    assert project.values(STATES)[2] == ("mended", "resolved", False, False)
    assert project.value("select count(*) from audit_runs") == 5


@pytest.mark.integration
def test_a_released_file_of_acceptances_still_accepts_until_its_finding_grows(tmp_path):
    project = release.restore_project(release.SECOND, tmp_path / "project")
    before = stored_runs(project)
    release.serve(project.folder, {"live": 0.8, "campaign": 0.7, "mended": 0.45})
    command("refresh", project.folder, expect=CODES["within_policy"])
    assert project.values(STATES) == [
        ("campaign", "persisting", True, False),
        ("live", "persisting", False, False),
    ]
    release.serve(project.folder, {"live": 0.8, "campaign": 0.95, "mended": 0.5})
    command("refresh", project.folder, expect=CODES["breach"])
    assert project.values(STATES)[0] == ("campaign", "worsened", False, False)
    assert stored_runs(project) == before


@each_folder
@pytest.mark.parametrize("is_exported", [False, True], ids=["audit.duckdb", "marts alone"])
@pytest.mark.integration
def test_an_upgrade_keeps_the_history_and_takes_its_first_checks_as_a_baseline(
    folder, is_exported, tmp_path
):
    project = release.restore_project(folder, tmp_path / "project")
    before = stored_runs(project)
    if is_exported:
        (project.output / "marts").mkdir()
        for table in ("audit_runs", "audit_history"):
            project.values(f"copy {table} to '{project.output}/marts/{table}.parquet'")
        (project.output / "audit.duckdb").unlink()

    def night(expect, **shares):
        """Half of the users chose only A and half only B, but all are shown as much of each."""
        release.serve(project.folder, {"live": 0.5, "campaign": 0.5, "mended": 0.5, **shares})
        events = [[u, f"{'AB'[u // 2 % 2]}{n}"] for u in range(release.USERS) for n in range(10)]
        write_csv(project.folder / "interactions.csv", ["user_id", "item_id"], events)
        policy = "audit_policy: {fail_on: new, require_evidence: true}"
        command("refresh", project.folder, "--vars", policy, expect=CODES[expect])
        return project.values(
            "select distinct algorithm, verdict, status, is_baseline from checks "
            "where algorithm in ('live', 'added') and check_name = 'taste_slope' order by all"
        )

    assert night("within_policy") == [("live", "flattened", "new", True)]
    assert project.values("select distinct is_baseline from checks") == [(True,)]
    assert night("breach", added=0.5) == [
        ("added", "flattened", "new", False),
        ("live", "flattened", "persisting", False),
    ]
    assert stored_runs(project) == before
    versions = project.values("select format_version from audit_runs order by run_at")
    assert versions == [(1,), (1,), (1,), (2,), (2,)]
    assert project.value("select count(distinct run_id) from audit_check_history") == 2


@pytest.mark.integration
def test_an_audit_in_format_2_opens_whole_and_goes_on_with_its_findings_and_checks(tmp_path):
    """Half of the users chose only A and half only B, and no system follows that."""
    project = release.restore_project(release.THIRD, tmp_path / "project")
    opened = bias_audit.open(project.folder)
    assert (len(opened.audit_runs), len(opened.findings), opened.passed) == (3, 18, False)
    assert unmarked(opened).startswith("Failed: late follows each person's own taste too little.")
    opened.save_report(tmp_path / "report.html")
    stored = [project.values(f"from {table} order by all") for table in RECORDED_AT_ONCE]

    release.serve(
        project.folder, {"live": 0.85, "campaign": 0.7, "mended": 0.5, "sale": 0.5, "late": 0.51}
    )
    events = [[u, f"{'AB'[u // 2 % 2]}{n}"] for u in range(release.USERS) for n in range(10)]
    write_csv(project.folder / "interactions.csv", ["user_id", "item_id"], events)
    command("refresh", project.folder, expect=CODES["within_policy"])
    assert project.values(STATES)[:2] == [
        ("campaign", "persisting", True, False),
        ("live", "persisting", False, False),
    ]
    assert project.values(
        "select distinct status from findings where algorithm = 'mended' and user_group = 'all'"
    ) == [("resolved",)]
    assert project.values(
        "select distinct check_name, status, is_accepted and algorithm = 'campaign' from checks order by all"
    ) == [
        ("taste_slope", "persisting", False),
        ("taste_slope", "persisting", True),
    ]
    earlier = "where run_at < (select max(run_at) from audit_runs) order by all"
    assert [project.values(f"from {table} {earlier}") for table in RECORDED_AT_ONCE] == stored
    assert project.value("select count(distinct run_id) from audit_story_history") == 1


@each_folder
def test_a_released_audit_opens_in_python(folder, tmp_path):
    result = bias_audit.open(release.restore_project(folder, tmp_path / "project").folder)
    assert (len(result.audit_runs), len(result.findings), result.passed) == (3, 18, True)
    result.save_report(tmp_path / "report.html")
    assert ">Trend</h3>" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.integration
def test_an_audit_without_the_later_columns_reads_as_if_it_had_them(tmp_path):
    project = release.restore_project(release.SECOND, tmp_path / "project")
    release.serve(project.folder, {"live": 0.8, "other": 0.6})
    lists = project.folder / "served_lists.csv"
    header, *rows = lists.read_text().splitlines()
    # One plan is shown only B, so that there are gaps.
    rows = [re.sub(r"^(other,\d*[02468]),A", r"\1,B", row) + ",2020-01-01" for row in rows]
    lists.write_text("\n".join([f"{header},served_at", *rows]))
    command("refresh", project.folder, "--vars", "audit_policy: {max_age_days: 3}", expect=1)

    today = bias_audit.open(project.output)
    earlier = shutil.copy(project.output / "audit.duckdb", tmp_path)
    tables = ("bias_disparity", "algorithm_comparisons", "disparity_gaps", "gate", "findings")
    with duckdb.connect(earlier) as connection:
        for table in tables:
            columns = ", ".join({**FIRST["tables"], **SECOND["tables"]}[table])
            connection.execute(f"create or replace table {table} as select {columns} from {table}")
    for table in tables:
        now, read = (
            getattr(result, table).drop(
                columns=["has_changed", "is_comparable", "accepted_excess"], errors="ignore"
            )
            for result in (today, bias_audit.open(earlier))
        )
        assert_same_rows(now, read, table)
    assert unmarked(bias_audit.open(earlier)) == unmarked(today)
    assert today.gate.is_too_old.all()
    assert set(today.disparity_gaps.is_beyond_chance) == {True, False}
    assert set(today.disparity_gaps.is_beyond_tolerance) == {True, False}


def test_a_released_repair_serves_the_lists_that_it_served():
    repair = bias_audit.Repair.load(release.SECOND / "repair.json")
    assert (repair.list_length, repair.depth, repair.groups) == (5, 20, ("F", "M"))
    lines = (release.SECOND / "repaired_lists.jsonl").read_text().splitlines()
    calls = list(map(json.loads, lines))
    assert [repair.rerank(**call["arguments"]) for call in calls] == [c["list"] for c in calls]
    assert sum(call["list"] != call["arguments"]["item_ids"][:5] for call in calls) >= 6
