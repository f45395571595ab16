"""Outside the checkout, in clean environments. Uses the committed files."""

import json
import pickle
import shutil
import subprocess
import sys
import tomllib
import zipfile

import bias_audit
import pandas as pd
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.version import Version
from support.builds import ROOT, run
from support.compare import assert_same_audit, assert_same_rows
from support.host import Host
from support.recipes import beside

pytestmark = pytest.mark.install


def pip_install(folder, requirement):
    """Without its dependencies."""
    options = ["--quiet", "--no-deps", "--no-compile", "--target", folder]
    run([sys.executable, "-m", "pip", "install", *options, requirement])


def environment(folder, *requirements):
    run([sys.executable, "-m", "venv", folder])
    constraints = ["--constraint", ROOT / "constraints.txt"]
    run([folder / "bin" / "pip", "install", "--quiet", *constraints, *requirements])
    return folder / "bin"


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source") / "bias-audit"
    run(["git", "clone", "--quiet", ROOT, folder])
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    # By way of an sdist, so that a stale build folder cannot add models.
    run([sys.executable, "-m", "build", "--outdir", clone.parent / "dist", clone])
    [file] = (clone.parent / "dist").glob("*.whl")
    return file


def test_init_runs_the_demo_and_writes_nothing_into_site_packages(wheel, tmp_path):
    commands, project = environment(tmp_path / "venv", wheel), tmp_path / "project"
    before = files_of(tmp_path / "venv")
    # Root ignores this, so the files are also compared afterwards.
    run(["chmod", "-R", "a-w", *(tmp_path / "venv").glob("lib/*/site-packages/bias_audit")])
    worked = {
        name: ROOT / "examples" / "worked" / f"{name}.csv"
        for name in ("interactions", "items", "served_lists")
    }
    flags = [
        part for name, path in worked.items() for part in (f"--{name.replace('_', '-')}", path)
    ]
    flags += ["--set", "policy.min_group_size=5", "--set", "policy.require_evidence=false"]
    assert "Passed: " in run([commands / "bias-audit", "check", *flags], tmp_path)
    script = f"import bias_audit; print(len(bias_audit.audit(*{list(map(str, worked.values()))}).bias_disparity))"
    assert run([commands / "python", "-c", script], tmp_path) == "2\n"
    run([commands / "bias-audit", "init", project], tmp_path)
    run([commands / "dbt", "build"], project)
    run([commands / "dbt", "docs", "generate"], project)
    run([commands / "bias-audit", "refresh", project], tmp_path)
    count = "select count(distinct algorithm) from bias_disparity"
    assert run([commands / "bias-audit", "query", count, project], tmp_path).split()[-1] == "12"
    assert files_of(tmp_path / "venv") == before

    pip_install(tmp_path / "old", "duckdb==1.2.0")
    script = (
        "import duckdb, sys; audit = duckdb.connect(sys.argv[1], read_only=True); "
        f"print(duckdb.__version__, *audit.sql({count!r}).fetchone())"
    )
    audit = tmp_path / "output" / "audit.duckdb"
    assert run([sys.executable, "-c", script, audit], PYTHONPATH=tmp_path / "old") == "1.2.0 12\n"


def test_a_git_url_installs_the_very_files_of_the_wheel(clone, wheel, tmp_path):
    pip_install(tmp_path, f"git+{clone.as_uri()}")
    with zipfile.ZipFile(wheel) as packed:
        names = [n for n in packed.namelist() if n.startswith("bias_audit/")]
        names += [n for n in packed.namelist() if n.endswith(("METADATA", "entry_points.txt"))]
        assert {n: (tmp_path / n).read_bytes() for n in names} == {n: packed.read(n) for n in names}
    assert len(files_of(tmp_path / "bias_audit")) == len(names) - 2


def test_a_host_project_needs_only_dbt(clone, tmp_path):
    commands = environment(tmp_path / "venv", "dbt-core", "dbt-duckdb")
    revision = run(["git", "rev-parse", "HEAD"], clone).strip()
    package = {"git": clone.as_uri(), "revision": revision}
    host = Host(tmp_path / "host", package=package, commands=commands).configure(variables={})
    host.dbt("deps")
    assert "bias_audit" not in host.dbt("list")
    assert "the results are in" in host.configure().dbt("build")


def test_a_user_with_no_home_trains_and_reports_from_a_read_only_install(wheel, tmp_path):
    # That user may read anywhere, since Python itself may lie in root's home, but owns nothing.
    nobody = ["setpriv", "--reuid=54321", "--regid=54321", "--clear-groups"]
    nobody += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search", "env", "-i"]
    if not shutil.which("setpriv") or subprocess.run([*nobody, "true"]).returncode:
        pytest.skip("needs root and setpriv, to become another user")
    script = (
        "import bias_audit, sys; result = bias_audit.audit(**bias_audit.demo_data(users=300, items=100), "
        "algorithms={'bpr': {}, 'item_knn': {}, 'wrmf': {}}); result.save_report('out/report.html'); "
        "print(bias_audit.__file__, result.accuracy.algorithm.nunique())"
    )
    pip_install(tmp_path / "site", wheel)
    (tmp_path / "out").mkdir()
    (tmp_path / "out").chmod(0o777)
    log = run([*nobody, f"PYTHONPATH={tmp_path / 'site'}", sys.executable, "-c", script], tmp_path)
    assert log.endswith(f"{tmp_path / 'site' / 'bias_audit' / '__init__.py'} 3\n")
    assert (tmp_path / "out" / "report.html").stat().st_uid == 54321
    assert "<img" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def floors():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [
        f"{own.name}=={Version(limit.version)}"
        for own in map(Requirement, declared)
        for limit in own.specifier
        if limit.operator == ">="
    ]


def audit_in(commands, folder, settings):
    """The call's result in that environment, with a report drawn from it."""
    script = (
        "import bias_audit, json, pickle, sys; result = bias_audit.audit(settings=json.loads(sys.argv[1])); "
        "result.save_report('report.html'); pickle.dump(result, open('result.pickle', 'wb'))"
    )
    run([commands / "python", "-c", script, json.dumps(settings)], folder)
    return pickle.loads((folder / "result.pickle").read_bytes())


def assert_trains_alike(commands, folder, **settings):
    """Another build of BLAS may round otherwise, and so swap two items that nearly tie."""
    settings["audit_demo"] = {"users": 600, "items": 150}
    there, here = audit_in(commands, folder, settings), bias_audit.audit(settings=settings)
    slots = here.recommendations.merge(there.recommendations, on=["algorithm", "user_id", "rank"])
    assert len(slots) == len(here.recommendations)
    assert slots.eval("item_id_x == item_id_y").groupby(slots.algorithm).mean().min() > 0.995


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the floors have wheels for Python 3.11")
def test_the_lowest_versions_give_the_same_figures_by_the_call_and_by_dbt(wheel, outside, tmp_path):
    commands, tiny = beside(tmp_path / "venv", wheel, *floors()), outside("cases/tiny")
    settings = yaml.safe_load((tiny / "vars.yml").read_text())
    for name, entry in settings["audit_inputs"].items():
        entry["path"] = str(tiny / f"{name}.csv")
    run([commands / "bias-audit", "init", "project"], tmp_path)
    settings["audit_policy"] = {"fail_on": "none"}
    run([commands / "dbt", "build", "--vars", json.dumps(settings)], tmp_path / "project")
    today, on_paper = bias_audit.audit(settings=settings), pd.read_csv(tiny / "expected.csv")
    for lowest in (bias_audit.open(tmp_path / "output"), audit_in(commands, tmp_path, settings)):
        assert_same_rows(on_paper.round(5), lowest.bias_disparity.round(5), "bias_disparity")
        assert_same_audit(lowest, today, ["settings_json"])

    assert_trains_alike(commands, tmp_path)


def test_a_model_of_rectools_is_audited_and_repaired_in_its_own_environment(wheel, tmp_path):
    commands = beside(tmp_path / "venv", wheel, "rectools")
    printed = run([commands / "python", ROOT / "examples" / "rectools_model.py"], tmp_path)
    assert printed.startswith("Failed: ")
    assert "After the repair:\nPassed: served_repaired" in printed

    # RecTools overwrites `implicit` with a build of its own.
    assert_trains_alike(commands, tmp_path, audit_algorithms={"wrmf": {}})
