"""Every file of a folder is read or refused, by the call and by a project with only dbt."""

import io
import json
import os
from pathlib import Path

import pandas as pd
import pytest
from bias_audit import AuditError
from bias_audit.ingest.finding import check_spark_folder
from support.audits import as_a_host_reads, staged

STARTED, COMMITTED = "part-0-tid-22-a.parquet", "part-0-tid-11-a.parquet"


def saved(frame, method, **options):
    getattr(frame, method)(body := io.BytesIO(), **options)
    return body.getvalue()


EMPTY_FRAMES = [
    *(saved(pd.DataFrame(), method) for method in ("to_parquet", "to_feather", "to_excel")),
    *(
        saved(pd.DataFrame(columns=["user_id", "item_id"]), "to_json", orient=o)
        for o in ("columns", "split")
    ),
]


def parquet(*items, **columns):
    return saved(pd.DataFrame({"user_id": "u", "item_id": list(items), **columns}), "to_parquet")


def commit(added=(), removed=()):
    return json.dumps({"added": list(added), "removed": list(removed)}).encode()


def batch(*names):
    entries = (
        json.dumps({"path": f"file:///moved/since/{name}", "action": "add"}) for name in names
    )
    return "\n".join(["v1", *entries]).encode()


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            (path := tmp_path / "log" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return tmp_path / "log"

    return write


def in_python(path):
    rows, notes = staged("interactions", "item_id", {"path": str(path)})
    return "".join(item for (item,) in rows), set(notes)


def in_sql(path):
    return "".join(sorted(row[1] for row in as_a_host_reads(path)))


def test_parquet_needs_no_extension_and_markers_are_no_data(folder):
    markers = [
        "_SUCCESS",
        "day=1_$folder$",
        "_common_metadata",
        ".a.parquet.crc",
        ".hive-staging/x",
    ]
    path = folder(
        {
            "a.parquet": parquet("a"),
            "000000_0": parquet("b"),
            "day=1/deep/20261231_x7": parquet("c"),
        }
        | dict.fromkeys(markers, b"marker")
    )
    assert in_python(path) == ("abc", set())
    assert in_sql(path) == in_sql(f"{path}/") == "abc"


def test_a_folder_that_a_pattern_matches_is_read_and_so_is_a_linked_one(folder, tmp_path):
    path = folder(
        {
            "lists/a.parquet": parquet("a"),
            "lists/b.parquet/part-0": parquet("b"),
            "old/c": parquet("c"),
        }
    )
    assert (
        in_python(path / "lists" / "*.parquet")[0] == in_sql(path / "lists" / "*.parquet") == "ab"
    )
    (path / "lists" / "linked").symlink_to(path / "old")
    assert in_python(path / "lists")[0] == in_sql(path / "lists") == "abc"
    (path / "lists" / "lost.parquet").symlink_to(tmp_path / "nowhere")
    with pytest.raises(AuditError, match=r"lost.parquet is a link to a file that is not there"):
        in_python(path / "lists")


@pytest.mark.parametrize("column", ["model_name", "model-name", "model name", "model.name"])
def test_a_folders_name_gives_a_column_however_that_is_spelt(folder, column):
    folder({f"{column}=live/1": parquet("a", rank=1)})
    path = folder({f"{column}=next/1": parquet("b", rank=1)})
    assert sorted(as_a_host_reads(path)) == [("u", "a", "1", "live"), ("u", "b", "1", "next")]
    folder({f"{column}=text/1.csv": b"user_id,item_id,rank\nu,c,1\n"})
    entry = {"path": str(path), "columns": {"algorithm": column}}
    rows, _ = staged("served_lists", "item_id, algorithm", entry)
    assert rows == [("a", "live"), ("b", "next"), ("c", "text")]


def test_a_folder_that_may_not_be_listed_stops_the_run(folder, monkeypatch):
    path, scandir = folder({"a.parquet": parquet("a"), "day=2/b.parquet": parquet("b")}), os.scandir

    def as_another_user(name):
        if not isinstance(name, int) and Path(name).name == "day=2":
            raise PermissionError(13, "Permission denied")
        return scandir(name)

    monkeypatch.setattr(os, "scandir", as_another_user)
    with pytest.raises(AuditError, match=r"Cannot list .*day=2 \(Permission denied\)"):
        in_python(path)


def test_a_csv_file_beside_parquet_is_read_or_named(folder):
    path = folder({"live.parquet": parquet("a"), "new.csv": b"user_id,item_id\nu,b\n"})
    assert in_python(path) == ("ab", set())
    with pytest.raises(AuditError, match=r"holds .*new.csv, but only Parquet is read here"):
        in_sql(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "README.md",
            b"# Logs\n\nOne row, more or less, for each click.\n",
            "has none of the columns",
        ),
        ("manifest", b'{"entries": [{"url": "a.parquet"}]}', 'has no column "user_id"'),
    ],
)
def test_a_file_that_is_no_data_is_named_with_a_way_round_it(folder, name, content, message):
    path = folder({"a.parquet": parquet("a"), name: content})
    with pytest.raises(AuditError, match=rf"{name} {message}.*folder/\*.parquet"):
        in_python(path)
    assert in_python(path / "*.parquet") == ("a", set())


def test_a_column_that_later_files_gained_is_kept_and_files_that_disagree_are_refused(folder):
    path = folder({"1.parquet": parquet("a"), "2.parquet": parquet("b", surface="new")})
    assert sorted(as_a_host_reads(path)) == [("u", "a", None), ("u", "b", "new")]
    folder({"3.parquet": parquet("c", model="new")})
    with pytest.raises(AuditError, match=r"3.parquet and .*2.parquet have different columns"):
        in_sql(path)


@pytest.mark.parametrize(
    "nothing", [b"", b"\n", b"\xef\xbb\xbf", b"[]", b"{}", b'""\r\n', *EMPTY_FRAMES], ids=range(11)
)
@pytest.mark.parametrize("count", [1, 12])
def test_an_empty_part_is_noted_and_alone_it_stops_the_run(folder, nothing, count):
    path = folder({"part-00000.csv": nothing})
    with pytest.raises(AuditError, match=r"part-00000.csv is empty"):
        in_python(path)
    folder({f"part-1{n}.csv": b"user_id,item_id\nu,a\n" for n in range(count)})
    assert in_python(path) == ("a" * count, {"empty_file"})


def test_a_project_with_only_dbt_passes_over_an_empty_part_too(folder):
    assert in_sql(folder({"part-0.parquet": b"", "part-1.parquet": parquet("a")})) == "a"


WRITTEN = {
    "Databricks": (
        {f"day=1/{COMMITTED}": parquet("a"), "day=1/_started_11": b"", "day=1/_committed_11": commit([COMMITTED])}
        | {"day=1/part-0-tid-5-vacuumed.parquet": parquet("b")},
        {f"day=1/{STARTED}": parquet("x"), "day=1/_started_22": b""},
    ),
    "Databricks, overwritten": (
        {f"day=1/{COMMITTED}": parquet("a", "b"), "day=1/_committed_11": commit([COMMITTED], [STARTED])},
        {f"day=1/{STARTED}": parquet("x"), "day=1/_committed_22": commit([STARTED])},
    ),
    "Spark's streaming": (
        {"day=1/part-a.parquet": parquet("a"), "day=1/part b.parquet": parquet("b")}
        | {"_spark_metadata/8": batch("day=1/part-x.parquet")}
        | {"_spark_metadata/9.compact": batch("day=1/part-a.parquet")}
        | {"_spark_metadata/10": batch("day=1/part%20b.parquet")},
        {"day=1/part-x.parquet": parquet("x"), "_spark_metadata/.11.tmp": batch("day=1/part-x.parquet")},
    ),
}  # fmt: skip


@pytest.mark.parametrize("writer", WRITTEN)
@pytest.mark.parametrize("within", ["", "day=1", "*/*.parquet"])
def test_only_what_its_writer_committed_is_read(folder, writer, within):
    committed, others = WRITTEN[writer]
    assert in_python(folder(committed) / within) == ("ab", set())
    path = folder(others) / within
    assert in_python(path) == ("ab", {"uncommitted_file"})
    with pytest.raises(AuditError, match=f"a folder that {writer.partition(',')[0]} writes"):
        in_sql(path)
    if within == "day=1":
        with pytest.raises(AuditError, match="has not committed, and Spark would read them"):
            check_spark_folder("interactions", str(path))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({STARTED: parquet("x"), "_started_22": b""}, "No file of .* is committed"),
        ({"a.parquet": parquet("x"), "_started_22": b""}, "do not say whether it is committed"),
        ({STARTED: parquet("x"), "_committed_22": b""}, "_committed_22 should list .* is empty or damaged"),
        ({"a.parquet": parquet("x"), "_spark_metadata/0": b'v1\n{"pa'}, "0 should list .* is empty or damaged"),
        ({"delta_1_1/b": parquet("x"), "delete_delta_2_2/b": parquet("x")}, "the Hive ACID table"),
    ],
)  # fmt: skip
def test_markers_that_leave_it_open_stop_the_run(folder, files, message):
    with pytest.raises(AuditError, match=message):
        in_python(folder(files))


def test_a_filter_finds_its_column_in_every_file_or_stops(folder):
    def read(path, **options):
        rows, notes = staged("interactions", "item_id", {"path": str(path), **options})
        return "".join(item for (item,) in rows), set(notes)

    kinds = ["click", "view"]
    path = folder(
        {"1": parquet("a", "x", event_type=kinds), "2": parquet("b", "x", eventType=kinds)}
    )
    keep = {"event_type": "click"}
    assert read(path, keep=keep) == read(path, drop={"event_type": "view"}) == ("ab", set())
    folder({"2": parquet("b")})
    assert read(path, drop={"event_type": "view"}) == ("ab", {"missing_column"})
    for reader in (read, as_a_host_reads):
        with pytest.raises(AuditError, match='2 has no column "event_type", but other files'):
            reader(path, keep=keep)
    folder({"1": parquet("a", algorithm="live")})
    with pytest.raises(AuditError, match='2 has no column "algorithm", but other files'):
        as_a_host_reads(path)
