"""Outside the checkout, in clean environments. Uses the committed files."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support.builds import ROOT, run
from support.host import Host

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
