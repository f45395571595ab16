"""Compiles the training loops in a second process, while dbt is still busy with the inputs."""

import hashlib
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import AuditError
from ..workspace import cache_folder, thread_count

_running: list[subprocess.Popen] = []


def start(algorithms: dict[str, Any]) -> None:
    """Only once for each installation and set of factor counts, which is all that compiling depends on."""
    wanted = [
        (entry["type"], factors)
        for entry in algorithms.values()
        for stated in [entry["settings"].get("factors")]
        for factors in (stated if isinstance(stated, list) else [stated])
        if ":" not in entry["type"] and entry["type"] != "wrmf"
    ]
    changed_at = [file.stat().st_mtime_ns for file in sorted(Path(__file__).parent.rglob("*.py"))]
    key = hashlib.sha256(repr([sys.prefix, __file__, changed_at, wanted]).encode()).hexdigest()[:16]
    if (
        wanted
        and thread_count() > 1
        and (kept := os.environ.get("NUMBA_CACHE_DIR") or cache_folder())
    ):
        with suppress(OSError):  # It is done already, or training compiles as it goes.
            Path(kept).mkdir(parents=True, exist_ok=True)
            Path(kept, f"warmed-{key}").touch(exist_ok=False)
            command = [sys.executable, "-m", __name__, json.dumps(wanted)]
            _running.append(
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            )


def finish() -> None:
    """Two processes that write numba's cache at once can leave its index pointing at the wrong code."""
    while _running:
        _running.pop().wait()


def _compile(wanted: list[tuple[str, int | None]]) -> None:
    import numpy as np
    import pyarrow as pa

    from .cohort import Cohort
    from .fit import Fit, run_fit

    users, items = np.nonzero(np.eye(4) + np.eye(4, k=1))
    columns = {"rating": 1.0 + items, "fold": 0 * users, "is_validation": users < 0}
    cohort = Cohort.from_table(pa.table({"user_id": users, "item_id": items, **columns}))
    for kind, factors in wanted:
        with suppress(AuditError):
            run_fit(
                Fit("", kind, kind, {"factors": factors} if factors else {}, None, 0, 1, 1), cohort
            )


if __name__ == "__main__":
    _compile(json.loads(sys.argv[1]))
