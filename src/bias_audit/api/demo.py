"""The synthetic demo's tables, to try the call on."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from ..ingest.demo import Demo


def demo_data(users: int = 1200, items: int = 240, seed: int = 0) -> dict[str, Any]:
    """DataFrames of synthetic `interactions`, `users` and `items`. Men lean to Action, and women to Romance."""
    with tempfile.TemporaryDirectory() as folder:
        return {
            name: pd.read_parquet(path)
            for name, path in Demo(users, items, seed).write(Path(folder)).items()
        }
