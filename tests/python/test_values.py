"""Staging gives a value the same meaning wherever it comes from."""

import random
from datetime import UTC, datetime, timedelta, timezone

import bias_audit
import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from bias_audit import AuditError
from bias_audit.ingest.finding import find_files
from bias_audit.ingest.request import Request
from bias_audit.inprocess.warehouse import Relation, Warehouse
from support.audits import Built, as_a_host_reads, staged
from support.builds import write_csv
from support.cases import TABLE_FORMATS
from support.compare import assert_same_audit
from support.misreads import CASES, table_of


@pytest.mark.parametrize("case", CASES)
def test_a_value_is_read_rightly_or_refused(case):
    name, columns, options, shown, expected = CASES[case]
    if isinstance(expected, str):
        with pytest.raises(AuditError) as error:
            staged(name, shown, options, table_of(name, columns))
        assert expected in str(error.value)
    else:
        assert staged(name, shown, options, table_of(name, columns))[0] == expected


def test_a_date_pattern_reads_a_whole_number_as_it_reads_text():
    for value in (20260701, "20260701"):
        rows = [{"user_id": 1, "item_id": 1, "occurred_at": value}]
        assert staged("interactions", "occurred_at", {"date_format": "%Y%m%d"}, rows)[0] == [
            (datetime(2026, 7, 1),)
        ]


@pytest.mark.parametrize(
    "value", [[2.0**53], pa.array([2.0**24], pa.float32()), ["1.23457E+17"], ["9007199254740992.0"]]
)
def test_a_float_too_large_to_be_exact_is_refused(value):
    with pytest.raises(AuditError, match="too large to be exact"):
        Built(
            {},
            "int_audit__input_errors",
            interactions=pa.table({"user_id": value, "item_id": [1]}),
            items=[{"item_id": 1, "category": "A"}],
        )


def awkward_inputs(seed):
    """The same content twice: as tidy values, and as people's tools spell it."""
    draw = random.Random(seed)
    users, items = (
        ["007", "7", "12", "1.10", "1.1", "é x", "9007199254740993"],
        ["0012", "12", "3", "a'b", "1e5", "4"],
    )
    labels = ["Café", "Sci-Fi", 'a "b"', "ドラマ"]

    def same_id(text):
        return draw.choice(
            [text, f" {text}\xa0", f"{text}.0" if text in ("7", "12", "3", "4") else text]
        )

    def same_time(time):
        zone = timezone(timedelta(hours=draw.randint(-11, 12)))
        local = time.replace(tzinfo=UTC).astimezone(zone)
        return draw.choice(
            [
                str(time),
                local.isoformat(),
                f"{local:%Y/%m/%d %H:%M %z}",
                f"{time:%d %b %Y %I:%M %p}",
                f"{local.timestamp():.0f}",
            ]
        )

    def moment(first, last):
        return datetime(2026, 1, 1) + timedelta(minutes=draw.randint(first * 1440, last * 1440))

    tidy = {
        "interactions": [
            {
                "user_id": u,
                "item_id": i,
                "rating": draw.randint(2, 10) / 2,
                "occurred_at": moment(0, 9),
            }
            for u in users
            for i in draw.sample(items, 5)
        ],
        "users": [{"user_id": user, "plan": draw.choice(labels)} for user in users],
        "items": [{"item_id": item, "category": labels[n % 4]} for n, item in enumerate(items)],
        "served_lists": [
            {"user_id": user, "item_id": item, "rank": rank, "served_at": time}
            for user, time in ((user, moment(9, 10)) for user in users)
            for rank, item in enumerate(draw.sample(items, 3), 1)
        ],
    }
    spellings = {
        **dict.fromkeys(("user_id", "item_id"), same_id),
        **dict.fromkeys(("occurred_at", "served_at"), same_time),
        **dict.fromkeys(
            ("plan", "category"),
            lambda text: draw.choice([text, text.replace("é", "e\u0301") + " "]),
        ),
        "rating": lambda number: str(number).replace(".", ","),
        "rank": lambda number: draw.choice([str(number), f"{number}.0"]),
    }
    spelt = {
        n: [{key: spellings[key](v) for key, v in row.items()} for row in rows]
        for n, rows in tidy.items()
    }
    return tidy, spelt


EXPERIMENTS = {
    "main": {"groups": ["plan"], "min_rating": 2, "window": {"served_days": 3, "history_days": 6}}
}
NOT_OF_THE_DATA = ["settings_json"]


def audit_of(inputs):
    return bias_audit.audit(**inputs, settings={"audit_experiments": EXPERIMENTS})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.integration
def test_csv_parquet_and_a_ref_give_the_audit_of_tidy_frames(seed, tmp_path, monkeypatch):
    tidy, spelt = awkward_inputs(seed)
    expected = audit_of({name: pd.DataFrame(rows) for name, rows in tidy.items()})
    for name, rows in spelt.items():
        write_csv(tmp_path / f"{name}.csv", list(rows[0]), [row.values() for row in rows])
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / f"{name}.parquet")
    for ending in ("csv", "parquet"):
        assert_same_audit(
            expected, audit_of({n: tmp_path / f"{n}.{ending}" for n in spelt}), NOT_OF_THE_DATA
        )

    def ref(warehouse, *names):
        """A host's model is the Parquet file of its name. test_host_project.py has dbt's own."""
        if names[0] == "bias_audit":
            return own_ref(warehouse, *names)
        warehouse.build("stg_audit__files")
        file = tmp_path / f"{names[0]}.parquet"
        warehouse.connection.execute(f"create or replace table {names[0]} as from '{file}'")
        return Relation(names[0])

    own_ref = Warehouse._ref
    monkeypatch.setattr(Warehouse, "_ref", ref)
    settings = {"audit_inputs": {n: {"ref": n} for n in spelt}, "audit_experiments": EXPERIMENTS}
    if seed == 0:  # The others differ from it in data alone.
        assert_same_audit(expected, bias_audit.audit(settings=settings), NOT_OF_THE_DATA)


def test_a_hosts_parquet_path_skips_uncommitted_files_and_keeps_its_own_times(tmp_path):
    for folder in ("occurred_at=2026-07-01/arm=a", "_temporary/0"):
        (tmp_path / folder).mkdir(parents=True)
        duckdb.sql("select timestamp '2026-07-01 10:00' as occurred_at").write_parquet(
            str(tmp_path / folder / "p.parquet")
        )
    for path in (tmp_path, tmp_path / "**" / "*.parquet"):
        assert as_a_host_reads(path) == [("2026-07-01 10:00:00", "a")]


@pytest.mark.parametrize(("log", "folder", "name"), TABLE_FORMATS)
def test_a_path_into_a_table_with_deleted_rows_is_refused_from_any_depth(
    tmp_path, log, folder, name
):
    table, beside = tmp_path / "lake" / "table", tmp_path / "lake" / "users.parquet"
    (table / folder).mkdir(parents=True)
    for file in (table / folder / "part.parquet", beside):
        duckdb.sql("select 1 as user_id").write_parquet(str(file))
    paths = [
        table / folder,
        table / folder / "part.parquet",
        table,
        table / "**" / "*.parquet",
        table.parent,
    ]
    readers = [as_a_host_reads, lambda path: find_files(Request("users", {"path": str(path)}, []))]
    assert all(read(path) for read in readers for path in paths[:4])
    (table / log).parent.mkdir(exist_ok=True)
    (table / log).touch()
    for read in readers:
        assert len(read(beside)) == 1
        for path in paths:
            with pytest.raises(AuditError, match=f"{name}.* whose files include deleted rows"):
                read(path)
