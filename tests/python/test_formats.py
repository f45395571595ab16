"""What pandas, Arrow and Spark write by default gives the rows that were written, or its format's name."""

import gzip
import sqlite3
from contextlib import closing
from decimal import Decimal

import bias_audit
import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from bias_audit import AuditError
from support.audits import staged

LISTS = pd.DataFrame(
    {"user_id": [7, 7, 9007199254740993], "rank": [1, 2, 1], "item_id": ["a", "é", "007"]}
)
ROWS = [("7", 1, "a"), ("7", 2, "é"), ("9007199254740993", 1, "007")]


def read(path, name="served_lists", columns="user_id, rank, item_id", **variables):
    return staged(name, columns, {"path": str(path)}, **variables)[0]


def compressed(codec):
    def write(path):
        with pa.CompressedOutputStream(str(path), codec) as file:
            file.write(LISTS.to_csv(index=False).encode())

    return write


def write_stream(path):
    table = pa.table(LISTS)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write(table)


WRITERS = {
    "orc": LISTS.to_orc,
    "feather": LISTS.to_feather,
    "arrow stream": write_stream,
    "gzipped parquet": lambda path: path.write_bytes(gzip.compress(LISTS.to_parquet())),
    "bzip2, level 1": lambda path: LISTS.to_csv(path, index=False, compression={"method": "bz2", "compresslevel": 1}),
    **{codec: compressed(codec) for codec in ("zstd", "lz4")},
    **{
        f"json by {orient}": lambda path, orient=orient: LISTS.to_json(path, orient=orient)
        for orient in ("columns", "index", "split", "table", "records")
    },
    "a header that starts as ORC does": lambda path: LISTS.rename_axis("ORCID").to_csv(path),
}  # fmt: skip


@pytest.mark.parametrize("writer", WRITERS)
def test_a_format_is_read_by_its_content_with_its_folders_name(tmp_path, writer):
    (folder := tmp_path / "algorithm=live").mkdir()
    WRITERS[writer](folder / "lists")
    assert read(folder, columns="user_id, rank, item_id, algorithm") == [
        (*row, "live") for row in ROWS
    ]


@pytest.mark.parametrize(
    ("writer", "message"),
    [
        ("orc", "damaged ORC file"),
        ("feather", "damaged Arrow or Feather"),
        ("zstd", "damaged archive"),
    ],
)
def test_a_file_that_is_cut_short_is_named(tmp_path, writer, message):
    WRITERS[writer](path := tmp_path / "lists")
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(AuditError, match=message):
        read(path)


def test_any_other_format_is_named_or_called_no_text(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a SQLite database")) as connection:
        LISTS.to_sql("lists", connection)
    duckdb.connect(tmp_path / "a DuckDB database").close()
    LISTS.to_csv(tmp_path / "a tar archive", compression={"method": "tar", "archive_name": "a.csv"})
    (tmp_path / "an Avro file").write_bytes(b'Obj\x01\x04\x16avro.schema{"type": "record"}')
    (tmp_path / "not text").write_bytes(np.random.default_rng(0).bytes(5000))
    for path in [path for path in tmp_path.iterdir() if path.is_file()]:
        with pytest.raises(AuditError, match=f"{path.name} is {path.name}.* Save its table as CSV"):
            read(path)


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_sparks_backslash_escapes_a_quote_and_nothing_outside_quotes(tmp_path, delimiter):
    lines = [
        r"item_id|title|category",
        r'1|"The \"Thing\", 12\""|A',
        r'2|"a \\ b \"c"|\N',
        r"3|C:\\x|A",
    ]
    lines += ['4|"two\nlines \\"here\\""|"B"']
    (path := tmp_path / "items.csv").write_text("\n".join([*lines, ""]).replace("|", delimiter))
    assert read(path, "items", "item_id, title, label_1") == [
        ("1", 'The "Thing", 12"', "A"),
        ("2", 'a \\ b "c', None),
        ("3", r"C:\\x", "A"),
        ("4", 'two\nlines "here"', "B"),
    ]


def test_a_merged_cell_has_its_value_in_every_row(tmp_path):
    lists = LISTS.assign(user_id=[7, 7, 8])
    lists.set_index(["user_id", "rank"]).to_excel(tmp_path / "lists.xlsx")
    assert read(tmp_path / "lists.xlsx") == [*ROWS[:2], ("8", 1, "007")]

    workbook = openpyxl.Workbook()
    rows = [
        ["Members"],
        ["user_id", "gender", "plan"],
        [],
        [1, "F", "x"],
        [2, None, "y"],
        [],
        [3],
        [4, "other"],
        ["Source: ERP"],
    ]
    for row in rows:
        workbook.active.append(row)
    for cells in ("A1:C1", "A2:A3", "B2:B3", "B4:B7", "B8:C8", "A9:C9"):
        workbook.active.merge_cells(cells)
    workbook.save(tmp_path / "users.xlsx")
    groups = {"audit_experiments": {"main": {"groups": ["gender", "plan"]}}}
    assert read(tmp_path / "users.xlsx", "users", "user_id, label_1, label_2", **groups) == [
        ("1", "F", "x"),
        ("2", "F", "y"),
        ("3", "F", None),
        ("4", "other", "other"),
        ("Source: ERP", None, None),
    ]


def test_a_second_sheet_with_the_required_columns_is_never_passed_over(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "lists.xlsx") as workbook:
        LISTS.assign(score=1).to_excel(workbook, sheet_name="jan", index=False)
        LISTS.to_excel(workbook, sheet_name="feb", index=False)
    with pytest.raises(AuditError, match=r"has the sheets jan, feb. Name one"):
        read(path)


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_ids_in_the_index_of_a_frames_json_can_be_mapped(tmp_path, orient):
    pd.DataFrame({"category": ["A", "B"]}, index=[7, 9]).to_json(tmp_path / "items", orient=orient)
    entry = {"path": str(tmp_path / "items"), "columns": {"item_id": "index"}}
    assert staged("items", "item_id, label_1", entry)[0] == [("7", "A"), ("9", "B")]


def test_an_unused_column_of_any_type_changes_nothing(tmp_path):
    wide = pa.decimal256(50, 2)
    odd = {
        "price": pa.array([Decimal("1.5")] * 2, wide),
        "prices": pa.array([[Decimal("1.5")]] * 2, pa.list_(wide)),
        "extra": pa.array([{}, {}]),
        "extras": pa.array([[{}], []]),
        "context": pa.array([{"page": 1, "flags": {}}] * 2),
        "tags": pa.array([[("a", Decimal("1.5"))]] * 2, pa.map_(pa.string(), wide)),
        "either": pa.UnionArray.from_dense(
            pa.array([0, 0], pa.int8()), pa.array([0, 1], pa.int32()), [pa.array([1, 2])]
        ),
    }
    score = pa.array([Decimal("0.25"), Decimal("0.75")], wide)
    lists = pa.table({"user_id": [1, 1], "item_id": ["a", "b"], "score": score, **odd})
    with pa.ipc.new_file(tmp_path / "lists", lists.schema) as writer:
        writer.write(lists)
    as_json = pd.DataFrame(
        {"user_id": [1, 1], "item_id": ["a", "b"], "score": [0.25, 0.75], "extra": [{}, {}]}
    )
    as_json.to_json(tmp_path / "lists.json", orient="records", lines=True)
    history = pa.table({"user_id": [1, 1], "item_id": ["a", "b"], **odd})
    items = pa.table({"item_id": ["a", "b"], "category": ["A", "B"], **odd})
    for given in (lists, tmp_path / "lists", tmp_path / "lists.json"):
        cells = bias_audit.audit(history, items, given, list_length=1).bias_disparity
        assert dict(zip(cells.category, cells.excess_disparity, strict=True)) == {"A": -1, "B": 1}
