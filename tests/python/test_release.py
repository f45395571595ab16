"""The two promises: programs written against a release work, and what it stored opens whole."""

import json
import re

import bias_audit
import pytest
from bias_audit import workspace
from bias_audit.settings.algorithms import TYPES
from bias_audit.settings.rules import rule_of
from bias_audit.settings.schema import Settings
from support import release
from support.builds import BIN, ROOT, run

SURFACE = json.loads((release.RELEASE / "surface.json").read_text())
CODES = SURFACE["exit_codes"]
LAST_NIGHT = {"live": 0.8, "campaign": 0.8, "mended": 0.5}


def test_every_table_column_file_and_key_is_still_published(demo):
    outputs = release.outputs_of(demo)
    for table, columns in SURFACE["tables"].items():
        # New columns come last, for programs that read by position.
        assert list(outputs["tables"][table].items())[: len(columns)] == list(columns.items())
    assert set(SURFACE["files"]) <= set(outputs["files"])
    assert SURFACE["findings_json"].items() <= outputs["findings_json"].items()
    assert set(SURFACE["findings_json_row"]) <= set(outputs["findings_json_row"])


def test_every_var_and_choice_is_still_a_setting():
    schema = rule_of(Settings)
    for entry in SURFACE["vars"]:
        path, _, choice = entry.partition("=")
        rule = schema
        for key in path.split("."):
            rule = (
                rule.get("properties", {}).get(key)
                or rule.get("additionalProperties")
                or rule["items"]
            )
        assert not choice or choice in rule["enum"], entry
    for kind, keys in SURFACE["algorithms"].items():
        assert set(keys) <= TYPES[kind].model_fields.keys()


def test_every_command_and_flag_is_still_offered():
    for command, text in release.command_help().items():
        assert set(SURFACE["commands"][command]) <= set(re.findall(r"[-\w]+", text))


def test_the_protocol_keeps_its_names_and_their_order():
    names, released = release.protocol_names(), SURFACE["protocol"]
    assert names["TrainingData"][: len(released["TrainingData"])] == released["TrainingData"]
    assert names["Recommender"] == released["Recommender"]


def test_every_environment_variable_is_still_read(monkeypatch, tmp_path):
    ours = {"BIAS_AUDIT_DIR": tmp_path, "BIAS_AUDIT_THREADS": 3, "BIAS_AUDIT_MEMORY": "2GB"}
    for name, value in ours.items():
        monkeypatch.setenv(name, str(value))
    assert (workspace.output_folder(), workspace.thread_count()) == (tmp_path, 3)
    assert workspace.memory_limit() == 2 * 10**9
    in_profile = re.findall(r"env_var\('(\w+)'", (ROOT / "profiles.yml").read_text())
    assert set(SURFACE["environment"]) <= {*ours, *in_profile}


@pytest.fixture
def project(tmp_path):
    return release.restore_project(tmp_path / "project")


def test_a_released_project_goes_on_with_its_history_and_open_findings(project):
    def refresh(expect):
        command = [BIN / "bias-audit", "refresh", project.folder]
        return run(command, expect=CODES[expect], BIAS_AUDIT_DIR="output")

    def stored(table, run_count):
        columns = ", ".join(SURFACE["tables"][table])
        runs = f"select run_id from audit_runs order by run_at limit {run_count}"
        return project.values(
            f"select {columns} from {table} where run_id in ({runs}) order by all"
        )

    states = "select distinct algorithm, status, is_accepted, has_settings_changed from findings order by 1"
    assert project.values(states) == [
        ("campaign", "persisting", True, False),
        ("live", "persisting", False, False),
        ("mended", "resolved", False, False),
    ]
    before = [stored(table, 3) for table in ("audit_runs", "audit_history")]
    refresh("could_not_run")  # Its inputs are not there yet.

    release.serve(project.folder, {**LAST_NIGHT, "mended": 0.8})
    refresh("breach")
    assert project.values(states) == [
        ("campaign", "persisting", True, False),
        ("live", "persisting", False, False),
        ("mended", "new", False, False),
    ]
    assert [stored(table, 3) for table in ("audit_runs", "audit_history")] == before
    assert project.value("select count(*) from audit_runs") == 4
    # The same rows give the same fingerprint as they did then.
    assert project.value("select count(distinct interactions_fingerprint) from audit_runs") == 1

    release.serve(project.folder, LAST_NIGHT)
    run([BIN / "dbt", "build"], project.folder, CODES["within_policy"], BIAS_AUDIT_DIR="output")
    assert project.values(states)[2] == ("mended", "resolved", False, False)


def test_a_released_audit_opens_in_python(project, tmp_path):
    result = bias_audit.open(project.folder)
    assert (len(result.audit_runs), len(result.findings), result.passed) == (3, 18, True)
    result.save_report(tmp_path / "report.html")
    assert "<h3>Trend</h3>" in (tmp_path / "report.html").read_text(encoding="utf-8")
