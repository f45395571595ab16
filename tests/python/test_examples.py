"""Each scheduler example passes its own validator."""

import shutil

import pytest
from support.builds import BIN, ROOT, run

EXAMPLES = ROOT / "examples"


def tool(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


def test_the_workflow():
    assert run([tool("actionlint"), EXAMPLES / "github-actions.yml"]) == ""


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
