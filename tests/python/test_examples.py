"""Each scheduler example passes its own validator."""

import json
import os
import shutil

import pytest
import yaml
from support.builds import BIN, ROOT, run
from support.shops import Shop

pytestmark = pytest.mark.integration

EXAMPLES = ROOT / "examples"


def tool(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


def test_the_workflows():
    assert (
        run([tool("actionlint"), EXAMPLES / "github-actions.yml", EXAMPLES / "pull-request.yml"])
        == ""
    )


@pytest.mark.parametrize(
    ("has_commented", "action"),
    [(False, "pr comment 7"), (True, "api --silent --method PATCH repos/a/b/issues/comments/2")],
)
def test_the_review_workflow_keeps_its_own_comment_and_fails_on_a_worse_candidate(
    tmp_path, has_commented, action
):
    shop = Shop(0)
    inputs = shop.inputs(shop.lists("live"), shop.lists("candidate", 3))
    for name, file in {
        "interactions": "orders",
        "items": "products",
        "served_lists": "lists",
        "users": "users",
    }.items():
        inputs[name].to_parquet(tmp_path / f"{file}.parquet")
    bot, marked = "github-actions[bot]", "<!-- bias-audit -->\nEarlier"
    comments = [(1, "someone", marked), *[(2, bot, marked)] * has_commented, (3, bot, "Coverage")]
    rows = [{"id": n, "user": {"login": login}, "body": body} for n, login, body in comments]
    (tmp_path / "answer.json").write_text(json.dumps(rows))
    (tmp_path / "gh").write_text(
        f'#!/bin/bash\nif [ "$3" = --paginate ]; then {tool("jq")} -r "$5" answer.json; '
        'else echo "${@:1:$#-2}"; file="${@: -1}"; cat "${file#body=@}"; fi\n'
    )
    (tmp_path / "gh").chmod(0o755)
    steps = yaml.safe_load((EXAMPLES / "pull-request.yml").read_bytes())["jobs"]["audit"]["steps"]
    [script] = [step["run"] for step in steps if step.get("name") == "Audit and comment"]
    environment = {
        "PATH": f"{tmp_path}:{BIN}:{os.environ['PATH']}",
        "NUMBER": 7,
        "GITHUB_REPOSITORY": "a/b",
        "GITHUB_STEP_SUMMARY": "step.md",
    }
    said = run(["bash", "-e", "-c", script], tmp_path, 1, **environment)
    assert f"{action}\n<!-- bias-audit -->\n**Not ready to ship: candidate has 1 problem" in said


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
