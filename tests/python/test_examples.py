"""Each scheduler example passes its own validator."""

import json
import os
import shutil

import pytest
import yaml
from support.builds import BIN, ROOT, run

EXAMPLES = ROOT / "examples"


def tool(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


def test_the_workflow():
    assert run([tool("actionlint"), EXAMPLES / "github-actions.yml"]) == ""


@pytest.mark.parametrize(
    ("artifacts", "printed"),
    [
        ([], ""),
        (
            [(1, "main", False), (3, "main", False), (4, "other", False), (2, "main", False)],
            "run download 3",
        ),
        ([(1, "main", False), (2, "main", True)], "run download 1"),
        ([(1, "main", True)], "::warning::The last audit has expired"),
    ],
)
def test_the_workflow_restores_the_newest_audit_that_has_not_expired(tmp_path, artifacts, printed):
    """`gh` is a script here, which answers from a file."""
    rows = [
        {
            "created_at": f"2026-01-0{day}T02:30:00Z",
            "expired": is_expired,
            "workflow_run": {
                "id": day,
                "head_branch": branch,
                "head_repository_id": 7,
                "repository_id": 7,
            },
        }
        for day, branch, is_expired in artifacts
    ]
    (tmp_path / "answer.json").write_text(json.dumps({"artifacts": rows}))
    (tmp_path / "gh").write_text(
        f'#!/bin/bash\nif [ "$1" = api ]; then {tool("jq")} -r "${{@: -1}}" answer.json; else echo "$@"; fi\n'
    )
    (tmp_path / "gh").chmod(0o755)
    steps = yaml.safe_load((EXAMPLES / "github-actions.yml").read_bytes())["jobs"]["refresh"][
        "steps"
    ]
    [script] = [step["run"] for step in steps if "Restore" in step.get("name", "")]
    path = f"{tmp_path}:{os.environ['PATH']}"
    said = run(
        ["bash", "-eo", "pipefail", "-c", script], tmp_path, PATH=path, GITHUB_REF_NAME="main"
    )
    assert said.startswith(printed) and bool(said) == bool(printed)


def test_the_systemd_units(tmp_path):
    units = [tmp_path / name for name in ("bias-audit.service", "bias-audit.timer")]
    for unit in units:
        unit.write_text(
            (EXAMPLES / unit.name).read_text().replace("/srv/audit/.venv/bin", str(BIN))
        )
    assert "bias-audit" not in run([tool("systemd-analyze"), "verify", *units])


def test_the_cron_line():
    if not shutil.which("dpkg"):
        pytest.skip("only Debian's crontab can check a file without installing it")
    assert "successfully checked" in run([tool("crontab"), "-n", EXAMPLES / "crontab"])
