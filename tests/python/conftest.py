import os
from pathlib import Path

import pytest
from filelock import FileLock
from support.builds import ROOT, Build


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """So that `make test` neither starts dbt for the demo nor reads MovieLens."""
    for item in items:
        if {"demo", "outside"} & set(item.fixturenames):
            item.add_marker(pytest.mark.integration)


@pytest.fixture(autouse=True)
def private_output_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BIAS_AUDIT_DIR", str(tmp_path / "output"))


@pytest.fixture(scope="session")
def outside():
    """Finds real data, which may not be redistributed. CI requires it; elsewhere tests skip."""
    folder = Path(os.environ.get("BIAS_AUDIT_TEST_DATA", ROOT.parent / "shared")).resolve()

    def find(name):
        if not (folder / name).exists():
            stop = pytest.fail if os.environ.get("BIAS_AUDIT_REQUIRE_TEST_DATA") else pytest.skip
            stop(f"needs {name} in BIAS_AUDIT_TEST_DATA; see docs/architecture.md")
        return folder / name

    return find


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The default build, with the dbt unit tests switched on. Built once, and shared by all workers."""
    base = tmp_path_factory.getbasetemp()
    build = Build((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo")
    log = build.folder / "build.log"
    with FileLock(f"{build.folder}.lock"):
        if not log.exists():
            log.write_text(build.run({}, BIAS_AUDIT_UNIT_TESTS=1).log)
    build.log = log.read_text()
    return build
