"""Each recipe of the manual does what it says, with the real tool."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import bias_audit
import pytest
from support.builds import BIN, ROOT, run
from support.engines import INPUTS
from support.recipes import beside, recipe, write_shop


def code(heading):
    return recipe("recipes.md", heading)


def write_project(folder, boost, commands=BIN):
    write_shop(folder, boost)
    flags = [part for own in INPUTS for part in (f"--{own.replace('_', '-')}", f"{own}.csv")]
    command = [commands / "bias-audit", "check", *flags, "--group", "gender"]
    run([*command, "--write-project", "my_audit"], folder, int(boost > 1))


@pytest.mark.integration
@pytest.mark.parametrize(("boost", "printed"), [(1, "1 passed"), (3, "AssertionError: Failed: ")])
def test_pytest_fails_with_the_summary(tmp_path, boost, printed):
    write_shop(tmp_path, boost)
    (tmp_path / "test_gate.py").write_text(code("pytest"))
    assert printed in run([BIN / "pytest", "test_gate.py"], tmp_path, int(boost > 1))


@pytest.mark.peers
def test_mlflow_keeps_every_number_whatever_the_algorithm_is_called(tmp_path):
    commands = beside(tmp_path / "venv", ROOT, "mlflow")
    write_shop(tmp_path, 3, "../als@v2 (é)")
    read = "import json; print(json.dumps(mlflow.last_active_run().data.metrics))"
    log = run(
        [commands / "python", "-c", code("MLflow") + read],
        tmp_path,
        MLFLOW_DISABLE_TELEMETRY="true",
        MLFLOW_TRACKING_URI="sqlite:///runs.db",
    )
    inputs = {name: tmp_path / f"{name}.csv" for name in INPUTS}
    expected = bias_audit.audit(**inputs, groups=["gender"]).metrics()
    assert len(expected) == 5
    assert json.loads(log.splitlines()[-1]) == pytest.approx(expected)


@pytest.mark.peers
def test_dagster_runs_the_policy_as_a_check_though_another_is_deselected(tmp_path):
    commands = beside(tmp_path / "venv", ROOT, "dagster-dbt")
    write_project(tmp_path, 3, commands)
    run([commands / "dbt", "parse"], tmp_path / "my_audit")
    script = """
other = next(key for key in bias_audit_models.check_keys if key.name != "audit_policy")
selection = dg.AssetSelection.assets(bias_audit_models) - dg.AssetSelection.checks(other)
done = dg.materialize(defs.assets, resources=defs.resources, selection=selection, raise_on_error=False)
checks = {own.check_name: own for own in done.get_asset_check_evaluations()}
policy = checks["audit_policy"]
print(done.success, policy.passed, policy.asset_key.path[-1], other.name in checks,
      "audit_groups_add_up_to_everyone" in checks)
"""
    (tmp_path / "definitions.py").write_text(code("Dagster") + script)
    path = f"{commands}:{os.environ['PATH']}"
    log = run([commands / "python", "definitions.py"], tmp_path, PATH=path, TMPDIR=tmp_path)
    assert "\nFalse False gate False True\n" in log
    assert len(bias_audit.open(tmp_path / "my_audit").audit_runs) == 1


@pytest.mark.peers
def test_airflow_retries_an_audit_that_could_not_run_and_never_one_that_failed(tmp_path):
    commands = beside(tmp_path / "venv", "apache-airflow")
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags" / "audit.py").write_text(
        code("Airflow").replace("retries=2", "retries=2, retry_delay=0")
    )
    (commands / "bias-audit").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexit $STATUS')
    (commands / "bias-audit").chmod(0o755)
    environment = {
        "AIRFLOW_HOME": tmp_path,
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "PATH": f"{commands}:{os.environ['PATH']}",
    }
    run([commands / "airflow", "db", "migrate"], tmp_path, **environment)
    for status, tries in {0: 1, 1: 1, 2: 3}.items():
        (tmp_path / "calls").write_text("")
        test = f"airflow dags test bias_audit >/dev/null 2>&1; [ $? = {min(status, 1)} ]"
        run(["sh", "-c", test], tmp_path, STATUS=status, **environment)
        assert (tmp_path / "calls").read_text() == "refresh my_audit\n" * tries


@pytest.mark.integration
def test_a_webhook_gets_tonights_summary_and_never_that_of_the_night_before(tmp_path):
    posts = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    write_project(tmp_path, 3)
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "WEBHOOK_URL": f"http://127.0.0.1:{server.server_port}/hook",
            "BIAS_AUDIT_DIR": "output",
            "no_proxy": "127.0.0.1",
        }
        run(["sh", "-c", code("Chat")], tmp_path, 1, **environment)
        (tmp_path / "items.csv").unlink()
        run(["sh", "-c", code("Chat")], tmp_path, 2, **environment)
        server.shutdown()
    assert "Failed" in posts[0]["text"] and "Beer" in posts[0]["text"]
    assert posts[1:] == [{"text": "The bias audit could not run."}]
