"""A file that its writer has not finished stops the audit."""

import os

import bias_audit
import pytest
from bias_audit import AuditError
from bias_audit.ingest import step
from support.audits import staged

ROWS = "".join(f"u{n},i{n % 7},1,{('first', 'second')[n % 2]}\n" for n in range(200))
HEADER = "user_id,item_id,rank,algorithm\n"


@pytest.mark.parametrize(
    ("ending", "is_cut"),
    [
        ("u363,i6,6,sec", True),
        ("u363,i6,6,", True),
        ("u363,i6,6,second", False),
        ("u363,i6,6,third", False),
        ("u363,i6,6,sec\n", False),
    ],
)
def test_a_last_row_that_is_plainly_cut_stops_the_audit(tmp_path, ending, is_cut):
    (path := tmp_path / "lists.csv").write_text(HEADER + ROWS + ending)
    if is_cut:
        with pytest.raises(AuditError, match="line 202, seems cut short"):
            staged("served_lists", "user_id", {"path": str(path)})
    else:
        assert len(staged("served_lists", "user_id", {"path": str(path)})[0]) == 201


@pytest.mark.parametrize("ending", ["Thr", "Drama|Thr", "Drama|"])
def test_a_cut_list_of_categories_stops_the_audit(tmp_path, ending):
    rows = "".join(f"{n},{('Drama', 'Thriller', 'Drama|Thriller')[n % 3]}\n" for n in range(300))
    (path := tmp_path / "items.csv").write_text(f"item_id,category\nx,Noir\n{rows}y,{ending}")
    with pytest.raises(AuditError, match="seems cut short"):
        staged("items", "item_id", {"path": str(path)})


def test_a_cut_time_stops_the_audit(tmp_path):
    rows = "".join(f"u{n},i,{1767225600 + n}\n" for n in range(30))
    (path := tmp_path / "events.csv").write_text(f"user_id,item_id,timestamp\n{rows}u,i,17672")
    with pytest.raises(AuditError, match="seems cut short"):
        staged("interactions", "user_id", {"path": str(path)})


@pytest.mark.parametrize("moment", ["read_files", "unpack_inputs"])
def test_a_file_that_grows_during_the_audit_stops_it(tmp_path, monkeypatch, moment):
    (path := tmp_path / "lists.csv").write_text(HEADER + ROWS)
    real = getattr(step, moment)

    def growing(*arguments):
        result = real(*arguments)
        os.truncate(path, path.stat().st_size + 1)
        return result

    monkeypatch.setattr(step, moment, growing)
    items = {"item_id": [f"i{n}" for n in range(7)], "category": list("AAABBBB")}
    with pytest.raises(AuditError, match=r"lists.csv changed while it was being audited"):
        bias_audit.audit({f"u{n}": ["i1"] for n in range(200)}, items, path)
