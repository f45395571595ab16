"""Files as people save them give the clean result, or a message with the place and the fix."""

import bz2
import gzip
import json
import os
import zipfile
from datetime import datetime

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bias_audit import AuditError
from bias_audit.ingest.conversions import Conversions
from bias_audit.ingest.finding import find_files
from bias_audit.ingest.parts import read_files
from bias_audit.ingest.request import Request
from support.audits import Built, staged

SHOWN = {
    "interactions": "user_id, item_id, rating, occurred_at",
    "served_lists": "user_id, item_id, rank, algorithm",
    "items": "item_id, label_1, title",
}
CLEAN = (
    "user_id,item_id,rating,occurred_at\n007,café,3.5,2026-01-13 10:00:00\n"
    "9007199254740993,7,4,2026-02-03 22:30:00\n"
)
EXPECTED = [
    ("007", "café", 3.5, datetime(2026, 1, 13, 10)),
    ("9007199254740993", "7", 4, datetime(2026, 2, 3, 22, 30)),
]
HEADER = SHOWN["interactions"].split(", ")


def prepare(name, path, **options):
    """The rows and the notes, or the error's text."""
    try:
        return staged(name, SHOWN[name], {"path": str(path), **options})
    except AuditError as error:
        return str(error)


def read(outcome):
    assert not isinstance(outcome, str), outcome
    return outcome[0]


@pytest.fixture
def load(tmp_path):
    def load(content, name="interactions", **options):
        path = tmp_path / "it's {a} [b] 100%" / "input.csv"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return prepare(name, path, **options)

    return load


def with_times(first, second):
    return CLEAN.replace("2026-01-13 10:00:00", first).replace("2026-02-03 22:30:00", second)


SAME = {
    **{f"delimiter {d!r}": CLEAN.replace(",", d) for d in (",", ";", "\t", "|", "::", " , ")},
    **{e: CLEAN.encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "latin-1", "cp1252")},
    "decimal comma": CLEAN.replace(",", ";").replace("3.5", "3,5"),
    "quoted decimal comma": CLEAN.replace("3.5", '"3,5"'),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 1),
    "title": 'Export of "ratings, March\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "header words": CLEAN.replace("user_id,item_id", "User ID, itemId"),
    "bzip2": bz2.compress(CLEAN.encode()),
    "two spaces before a quote": CLEAN.replace("café", '  "café"  ').replace("\n007", '\n  "007"'),
    "a total": CLEAN + "Total,,7.5,\n",
    "a short total": CLEAN + "\nTotal: 2 rows\n",
    "a trailing delimiter": CLEAN.replace(":00\n", ":00,\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "RecBole": (
        "user_id:token\titem_id:token\trating:float\ttimestamp:float\n007\tcafé\t3.5\t1768298400\n"
        "9007199254740993\t7\t4\t1770157800\n"
    ),
    "JSON Lines": "\n".join(json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in EXPECTED)
        .replace('"9007199254740993"', "9007199254740993"),
    "day first": with_times("13/01/2026 10:00", "3/2/2026 22:30"),
    "month first": with_times("1/13/2026 10:00 AM", "02/03/2026 10:30 PM"),
    "dots": with_times("13.01.2026 10:00:00", "03.02.2026 22:30:00"),
    "month names": with_times("13 Jan 2026 10:00", '"February 3, 2026 10:30 pm"'),
    "time zones": with_times("2026-01-13T12:00:00+02:00", "2026-02-03T22:30:00Z"),
    "milliseconds": with_times("1768298400000", "1770157800000"),
    "compact": with_times("20260113100000", "20260203223000"),
}  # fmt: skip


@pytest.mark.parametrize("variant", SAME)
def test_a_variant_reads_like_the_clean_file(load, variant):
    assert read(load(SAME[variant])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN.split("\n", 1)[1], {"names": HEADER}),
        (CLEAN, {"names": HEADER}),
        (
            CLEAN.replace("user_id", "who's {{ x }} 5%"),
            {"columns": {"user_id": "who's {{ x }} 5%"}},
        ),
        (with_times("26-13-01 10:00", "26-03-02 22:30"), {"date_format": "%y-%d-%m %H:%M"}),
        (with_times("46035.4166666667", "46056.9375"), {"date_format": "excel"}),
        (CLEAN.replace("3.5", '"3,500"'), {"decimal": ","}),
    ],
)
def test_an_option_settles_the_reading(load, content, options):
    assert read(load(content, **options)) == EXPECTED


def test_ambiguous_dates_follow_the_setting(load):
    content = with_times("03/04/2026", "05/04/2026")
    assert "Set audit_inputs.interactions.date_format" in load(content)
    assert read(load(content, date_format="day_first"))[0][3] == datetime(2026, 4, 3)
    assert read(load(content, date_format="month_first"))[0][3] == datetime(2026, 3, 4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "input.csv is empty"),
        (CLEAN.split("\n")[0], "has a header but no rows"),
        (CLEAN.replace("item_id", "itm_id"),
         'no column "item_id". It has: user_id, itm_id, rating, occurred_at. Map it'),
        (CLEAN.replace("rating", "userId").replace("user_id", "User ID"), "either could be user_id"),
        ("Title\n\n" + CLEAN.replace(",4,", ",good,"), "line 5: rating is 'good', which is not a number"),
        (CLEAN.replace("3.5", "NaN"), "line 2: rating is 'NaN'"),
        (CLEAN.replace("3.5", '"3,500"'), "Set audit_inputs.interactions.decimal"),
        (CLEAN.replace("item_id", "film"), 'no column "item_id". It has: user_id, film, rating, occurred_at. Map it'),
        (CLEAN.replace("café", '"café').replace(",7,", ',7",'), "line 2, has a quote that is not closed"),
        ('{"user_id": 1, "item_id": ' + "[" * 99_999, "nested past the limit of 20"),
        (CLEAN + "u,i", "line 4, does not have the 4 columns"),
        (CLEAN.replace("café", '"café'), "line 2, has a quote that is not closed"),
        (with_times("13-01-26", "03-02-26"), "line 2: occurred_at is '13-01-26'"),
        (with_times("13/01/2026", "01/14/2026"), "both 13/01/2026 and 01/14/2026"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged archive"),
        (b"PAR1 and no more", "damaged Parquet"),
        ('{"user_id": 1, "item_id": 2}\n{"user_id": \n', "is not valid JSON"),
        pytest.param(CLEAN + "x" * 3_000_000, "line 4, is over the limit", id="long line"),
    ],
)  # fmt: skip
def test_bad_input_names_the_place_and_the_fix(load, content, message):
    assert message in load(content)


def test_labels_that_look_alike_are_alike(load):
    rows = load("item_id,category\n1,Caf\u00e9 noir\n2,Cafe\u0301\xa0noir\n", "items")
    assert read(rows) == [("1", "Café noir", None), ("2", "Café noir", None)]


def test_a_missing_file_is_named(tmp_path):
    assert f"no file at {tmp_path / 'x.csv'}" in prepare("items", tmp_path / "x.csv")


def test_a_file_that_unpacks_without_end_is_refused(load):
    assert "past the limit" in load(gzip.compress(b"1,1\n" * 1_000_000) * 100)


def test_assumptions_are_reported(load):
    rows = load(("Title\n" + CLEAN.replace("café", "€")).encode("cp1252"))
    assert read(rows)[0][1] == "€"
    assert rows[1].keys() == {"assumed_encoding", "skipped_line"}


def test_a_glob_joins_parquet_and_a_workbook(tmp_path):
    pq.write_table(
        pa.Table.from_pylist([dict(zip(HEADER, EXPECTED[1], strict=True))]),
        tmp_path / "part1.parquet",
    )
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("Data")
    for row in (["Ratings"], [], HEADER, EXPECTED[0]):
        sheet.append(row)
    workbook.save(tmp_path / "part2.xlsx")
    assert read(prepare("interactions", tmp_path / "part*")) == EXPECTED


def many_files(folder, odd=None):
    """Twelve files of 30 rows in Hive folders. `odd` rewrites the sixth."""
    for day in range(12):
        rows = [f"u{day},i{row},{row + 1},live" for row in range(30)]
        text = "\n".join(["user_id,item_id,rank,arm", *rows, ""])
        content = odd(text) if odd and day == 5 else text
        (path := folder / f"algorithm=a{day % 2}" / f"{day:02}.csv").parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / "*" / "*.csv"


@pytest.mark.parametrize(
    "odd",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: gzip.compress(text.replace("u5", "café").encode("cp1252")),
        lambda text: "Export\n\n" + text.replace(",", ";").rstrip(),
        lambda text: text.replace("u5,i9,", ",,,\nu5,i9,") + "Total,,465,\n",
        lambda text: text.replace("u5,i9,", '\n"u\n5",i9,'),
        lambda text: text.replace("u5,i9,", '"u\n5",i9,'),
        lambda text: text.splitlines()[0],
        lambda text: text.replace("i9,10", "i9,ten"),
        lambda text: text.replace("i9,10", 'i9,"10'),
        lambda text: text.replace("i9,10,live", "i9"),
        lambda text: text[:-3],
    ],
)
def test_small_files_read_together_as_they_do_one_by_one(tmp_path, monkeypatch, odd):
    pattern = many_files(tmp_path, odd)
    together = prepare("served_lists", pattern)
    monkeypatch.setattr("bias_audit.ingest.parts.SMALL_BYTES", 0)
    assert together == prepare("served_lists", pattern)
    assert "05.csv, line " in together or len(together[0]) >= 330


def test_small_files_make_one_scan(tmp_path):
    request = Request("served_lists", {"path": str(many_files(tmp_path))}, [])
    with duckdb.connect() as connection:
        select = read_files(connection, request, find_files(request), Conversions())
    assert select.count("read_parquet") == 1


def test_an_odd_file_among_many_is_named(tmp_path):
    files = {"a": CLEAN, "b": CLEAN.splitlines()[0], "c": "user_id,item_id,rating\n1,2,3\n"}
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
    rows = prepare("interactions", tmp_path / "*.csv")
    assert rows[1] == {
        "empty_file": "b.csv",
        "missing_column": "c.csv: occurred_at",
    }

    for name in ("algorithm", "model"):
        (tmp_path / f"{name}.log").write_text(f"user_id,item_id,rank,{name}\n1,2,1,x\n")
    assert 'model.log has no column "algorithm"' in prepare("served_lists", tmp_path / "*.log")


@pytest.mark.parametrize(
    "content",
    [
        'item_id:token\ttitle:token_seq\tcategory:token_seq\n1\t"Up\tA B\n2\t\t\n',
        '{"item_id": 1, "title": "\\"Up", "category": ["A", "B"]}\n{"item_id": 2, "category": []}',
        'item_id\ttitle\tcategory\n1\t"Up\tA\n1\t"Up\tB\n2\t?\t?\n',
    ],
)
def test_an_item_keeps_each_of_its_categories(load, content):
    rows = read(load(content, "items", missing_values=["?"]))
    assert rows == [("1", "A", '"Up'), ("1", "B", '"Up'), ("2", None, None)]


@pytest.mark.parametrize(
    ("name", "ratings", "first_user"),
    [("ml-100k", 100_000, ("1", "M", "18-24", "technician")), ("ml-latest-small", 100_836, None)],
)
def test_movielens_reads_alike_from_a_folder_and_a_zip(
    outside, tmp_path, name, ratings, first_user
):
    folder = outside(f"data/{name}")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"{name}/{file.name}")
    variables = {
        "audit_experiments": {
            "x": {"groups": ["gender", "age", "occupation"] if first_user else []}
        }
    }
    for path in (folder, tmp_path / "set.zip"):
        variables["audit_inputs"] = {"movielens": {"path": str(path)}}
        built = Built(variables, "stg_audit__interactions", "stg_audit__items", "stg_audit__users")
        assert len(built.tables["stg_audit__interactions"]) == ratings
        assert ("1", "Animation", "Toy Story (1995)") in built.values(
            f"select {SHOWN['items']} from stg_audit__items"
        )
        assert not first_user or first_user in built.values(
            "select user_id, columns('label') from stg_audit__users"
        )
    if not first_user:
        with pytest.raises(AuditError, match="no user attributes"):
            Built(
                {**variables, "audit_experiments": {"x": {"groups": ["age"]}}}, "stg_audit__users"
            )


def test_stray_quotes_in_a_tab_file_swallow_no_row(load):
    titles = ['"Great film', *["plain"] * 8000, 'the 12"']
    rows = read(
        load(
            "item_id\ttitle\tcategory\n" + "".join(f"{n}\t{t}\tA\n" for n, t in enumerate(titles)),
            "items",
        )
    )
    assert sorted(title for *_, title in rows) == sorted(titles)
    assert read(load('item_id,title,category\n1,"Two\nlines, really",A\n', "items")) == [
        ("1", "A", "Two\nlines, really")
    ]


def test_a_user_called_total_is_kept(load):
    assert len(read(load("user_id,item_id\ntotal,1\nu,1\ntotal,2\n"))) == 3
    assert load(CLEAN + "Grand Total,,,\n")[1] == {"total_row": "input.csv, line 4"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le"])
def test_an_accent_far_into_a_file_is_read(load, encoding):
    content = "item_id,category\n" + "".join(f"{n},1\n" for n in range(60_000)) + "x,Café €\n"
    assert read(load(content.encode(encoding), "items"))[-1] == ("x", "Café €", None)


@pytest.mark.parametrize("word", ["€", "Ñ", "“x”", "Œuvre š", "ß×÷", "£5", "½", "Ã©a é"])
def test_a_short_western_file_needs_no_setting(load, word):
    for encoding in ("utf-8", "cp1252"):
        assert read(load(f"item_id,category\n1,{word}\n".encode(encoding), "items")) == [
            ("1", word, None)
        ]


def test_a_zip_of_several_tables_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        for name in ("a.csv", "b.csv"):
            archive.writestr(name, CLEAN)
    assert "holds a.csv, b.csv, and must hold one table" in prepare(
        "interactions", tmp_path / "two.zip"
    )


def write_part(folder, row=0):
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(
        pa.Table.from_pylist([dict(zip(HEADER, EXPECTED[row], strict=True))]),
        folder / "part-0.parquet",
    )


def test_a_folder_gives_its_committed_rows_with_their_own_times(tmp_path):
    write_part(tmp_path / "log" / "occurred_at=2026-07-01")
    write_part(tmp_path / "log" / "_temporary" / "0", 1)
    for path in (tmp_path / "log", tmp_path / "log" / "**" / "*.parquet"):
        assert prepare("interactions", path) == (
            EXPECTED[:1],
            {"hidden_file": "_temporary/0/part-0.parquet"},
        )


def test_a_folders_name_gives_a_column_that_its_files_lack(tmp_path):
    for name, ending in {"a%20b": "parquet", "c": "csv"}.items():
        (tmp_path / f"algorithm={name}").mkdir()
        frame = pa.table({"user_id": [1], "item_id": [2], "rank": [1]}).to_pandas()
        getattr(frame, f"to_{ending}")(
            tmp_path / f"algorithm={name}" / f"part.{ending}", index=False
        )
    assert read(prepare("served_lists", tmp_path / "*" / "part.*")) == [
        ("1", "2", 1, "a b"),
        ("1", "2", 1, "c"),
    ]


@pytest.mark.parametrize(
    ("name", "log"), [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json")]
)
def test_a_table_with_a_log_is_refused_by_name(tmp_path, name, log):
    write_part(tmp_path / "data" / "day=1")
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).touch()
    assert f"lies in the {name} table" in prepare("interactions", tmp_path)


def test_a_large_files_columns_are_checked_before_it_is_converted(load):
    assert 'no column "item_id"' in load(
        "user_id,film\n" + "12345,67890\n" * 1_000_000 + 'broken,"row,'
    )


def test_only_new_or_changed_files_are_converted_and_none_is_served_stale(tmp_path):
    def read():
        request, conversions = (
            Request("interactions", {"path": str(tmp_path / "*.csv")}, []),
            Conversions(),
        )
        with duckdb.connect() as connection:
            select = read_files(connection, request, find_files(request), conversions)
            conversions.prune()
            items = connection.sql(f"select item_id from ({select}) order by 1").fetchall()
        return "".join(item for (item,) in items), conversions.new_count, list(request.notes)

    (tmp_path / "1.csv").write_text("user_id,item_id\nu,a\nTotal,1\n")
    assert read() == ("a", 1, ["total_row"])
    (second := tmp_path / "2.csv").write_text("user_id,item_id\nu,b\n")
    assert read() == ("ab", 1, ["total_row"])
    before = second.stat()
    second.write_text("user_id,item_id\nu,c\n")
    os.utime(second, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read() == ("ac", 1, ["total_row"])
    (tmp_path / "1.csv").unlink()
    assert read() == ("c", 0, [])
    [copy] = tmp_path.rglob("*.parquet")
    copy.write_bytes(b"damaged")
    assert read() == ("c", 1, [])
