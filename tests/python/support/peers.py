"""LensKit gets an environment of its own, since it needs other versions than we pin."""

import os
import sys
from pathlib import Path

from .builds import run


def lenskit_python(scratch):
    folder = Path(os.environ.get("BIAS_AUDIT_LENSKIT_VENV", scratch))
    if not (folder / "bin").exists():
        run([sys.executable, "-m", "venv", folder])
        run([folder / "bin" / "pip", "install", "--quiet", "lenskit==2025.8.1", "torch==2.13.0"])
    return folder / "bin" / "python"
