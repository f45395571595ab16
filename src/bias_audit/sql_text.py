"""Quotes users' text for DuckDB, where a bound parameter is not possible."""

import glob
from collections.abc import Iterable
from pathlib import Path


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def file_list(paths: Iterable[Path]) -> str:
    """DuckDB reads [, * and ? in a path as a pattern, so they are escaped."""
    return "[" + ", ".join(literal(glob.escape(str(path))) for path in paths) + "]"


def parquet_scan(paths: Iterable[Path]) -> str:
    """A folder's name must not replace a file's own column."""
    return f"read_parquet({file_list(paths)}, hive_partitioning = false)"
