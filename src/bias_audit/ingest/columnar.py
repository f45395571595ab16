"""Copies an ORC or Arrow file to Parquet, which DuckDB reads."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import AuditError
from .arrays import with_plain_types
from .formats import Format
from .request import distinct_names


def write_as_parquet(source: Path, kind: Format, copy: Path, path: Path) -> Path:
    try:
        table = _read(source, kind)
    except (pa.ArrowException, OSError) as error:
        name = "ORC" if kind == "orc" else "Arrow or Feather"
        raise AuditError(f"{path} is a damaged {name} file. Export it again.") from error
    columns = [with_plain_types(column) for column in table.columns]
    pq.write_table(pa.table(columns, names=distinct_names(table.column_names)), copy)
    return copy


def _read(source: Path, kind: Format) -> pa.Table:
    if kind == "orc":
        from pyarrow import orc

        return orc.read_table(source)
    if kind == "feather":
        from pyarrow import feather

        return feather.read_table(source)
    with pa.OSFile(str(source)) as file:
        return pa.ipc.open_stream(file).read_all()
