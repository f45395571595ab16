"""Outside the checkout, in clean environments. Uses the committed files."""

import sys

import duckdb
import pytest
from support.builds import ROOT, run
from support.host import PRODUCTS, VARIABLES, write_host

pytestmark = pytest.mark.install


def environment(folder, *requirements, constraints=("--constraint", ROOT / "constraints.txt")):
    run([sys.executable, "-m", "venv", folder])
    run([folder / "bin" / "pip", "install", "--quiet", *constraints, *requirements])
    return folder / "bin"


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source") / "bias-audit"
    run(["git", "clone", "--quiet", ROOT, folder])
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_init_runs_the_demo_and_writes_nothing_into_site_packages(clone, tmp_path, source):
    requirement = f"git+{clone.as_uri()}"
    if source == "wheel":
        # By way of an sdist, so that a stale build folder cannot add models.
        run([sys.executable, "-m", "build", "--outdir", tmp_path / "dist", clone])
        [requirement] = (tmp_path / "dist").glob("*.whl")
    commands, project = environment(tmp_path / "venv", requirement), tmp_path / "project"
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
    assert "Passed." in run(
        [commands / "bias-audit", "check", *flags, "--set", "policy.min_group_size=5"], tmp_path
    )
    script = f"import bias_audit; print(len(bias_audit.audit(*{list(map(str, worked.values()))}).bias_disparity))"
    assert run([commands / "python", "-c", script], tmp_path) == "2\n"
    run([commands / "bias-audit", "init", project], tmp_path)
    if source == "wheel":
        run([commands / "bias-audit", "refresh", project], tmp_path)
    else:
        run([commands / "dbt", "build"], project)
    count = "select count(distinct algorithm) from bias_disparity"
    assert run([commands / "bias-audit", "query", count, project], tmp_path).split()[-1] == "11"
    assert files_of(tmp_path / "venv") == before

    if source == "wheel":
        old_client = environment(tmp_path / "old", "duckdb==1.2.0", constraints=())
        script = (
            "import duckdb, sys; audit = duckdb.connect(sys.argv[1], read_only=True); "
            f"print(*audit.sql({count!r}).fetchone())"
        )
        assert (
            run([old_client / "python", "-c", script, tmp_path / "output" / "audit.duckdb"])
            == "11\n"
        )


def test_a_host_project_needs_only_dbt(clone, tmp_path):
    commands, host = environment(tmp_path / "venv", "dbt-core", "dbt-duckdb"), tmp_path / "host"
    revision = run(["git", "rev-parse", "HEAD"], clone).strip()
    write_host(
        host, {"git": clone.as_uri(), "revision": revision}, {**VARIABLES, "audit_policy": {}}
    )
    with duckdb.connect(host / "shop.duckdb") as connection:
        connection.execute(PRODUCTS)
    run([commands / "dbt", "deps"], host)
    assert "the results are in" in run([commands / "dbt", "build"], host)
