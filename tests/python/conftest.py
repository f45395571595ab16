import os
from pathlib import Path

import pytest
from filelock import FileLock
from support.builds import ROOT, Build
from support.replay import REPLAY_VARS, Replay, write_replay_inputs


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
            stop(f"needs {name} in BIAS_AUDIT_TEST_DATA; see docs/development.md")
        return folder / name

    return find


@pytest.fixture(scope="session")
def replay_build(tmp_path_factory):
    """Built once, and shared by all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "replay"
    with FileLock(f"{folder}.lock"):
        build = Build(folder)
        if not (folder / "output" / "audit.duckdb").exists():
            build.run({**REPLAY_VARS, "audit_inputs": write_replay_inputs(folder)})
    return build


@pytest.fixture(scope="module")
def replay(replay_build, tmp_path_factory):
    return Replay(replay_build, tmp_path_factory.mktemp("replay_copy"))
