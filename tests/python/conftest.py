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


def built_once(tmp_path_factory, name, run_build):
    """One build, shared by all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    build = Build(folder)
    with FileLock(f"{folder}.lock"):
        if not (folder / "build.log").exists():
            run_build(build)
            (folder / "build.log").write_text(build.log)
    build.log = (folder / "build.log").read_text()
    return build


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The default build, with the dbt unit tests switched on."""
    return built_once(tmp_path_factory, "demo", lambda b: b.run({}, BIAS_AUDIT_UNIT_TESTS=1))


@pytest.fixture(scope="session")
def replay_build(tmp_path_factory):
    def run_build(build):
        build.run({**REPLAY_VARS, "audit_inputs": write_replay_inputs(build.folder)})

    return built_once(tmp_path_factory, "replay", run_build)


@pytest.fixture(scope="module")
def replay(replay_build, tmp_path_factory):
    return Replay(replay_build, tmp_path_factory.mktemp("replay_copy"))
