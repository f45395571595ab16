"""Runs mypy on the source, linked into the shape that a wheel gives it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("models", "reports", "training")

with tempfile.TemporaryDirectory() as folder:
    package = Path(folder, "bias_audit")
    package.mkdir()
    for source in [*(ROOT / "src" / "bias_audit").iterdir(), *(ROOT / name for name in FOLDERS)]:
        (package / source.name).symlink_to(source)
    options = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"]
    scripts = [Path(folder, name) for name in ("benchmarks", "examples")]
    for link in scripts:
        link.symlink_to(ROOT / link.name)
    command: list = [sys.executable, "-m", "mypy", *options, package, *scripts]
    sys.exit(subprocess.run(command, cwd=folder, env={**os.environ, "MYPYPATH": folder}).returncode)
