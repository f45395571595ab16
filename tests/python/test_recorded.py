"""The public tables of the planted logs are those that were recorded before the judge and the core were rebuilt.

`python tests/python/test_recorded.py` records them. Delete this file, its recording and support/planted.py once
the core is rebuilt.
"""

import json
import lzma

import pandas as pd
import pytest
from bias_audit.settings.checks import CHECKS
from support.builds import ROOT
from support.compare import assert_same_rows
from support.planted import LOGS

pytestmark = pytest.mark.integration

RECORDING = ROOT / "tests" / "recorded.json.xz"
NOT_OF_THE_DATA = {"input_checksums", "audit_runs"}


def tables_of(log):
    """For each run, every table that has rows and no user's id, as text and numbers."""
    for runs in LOGS[log]():
        warehouse, tables = runs.built.warehouse, {}
        for name in set(warehouse.project.public_tables()) - NOT_OF_THE_DATA:
            columns = {own["name"] for own in warehouse.project.properties(name)["columns"]}
            if "user_id" not in columns and len(rows := warehouse.table(name)):
                text = rows.df().to_json(
                    orient="split", index=False, date_format="iso", double_precision=12
                )
                tables[name] = json.loads(text)
        yield tables


def without_the_mended(rows):
    """A caveat now has a size, and an acceptance that has none is named."""
    if "check_name" in rows:
        is_caveat = rows.check_name.map(lambda name: CHECKS[name].model == "caveats")
        return rows.assign(distance=rows.distance.astype(float).mask(is_caveat))
    return rows.query("problem != 'unsized_acceptance'") if "problem" in rows else rows


@pytest.fixture(scope="module")
def recorded():
    return json.loads(lzma.decompress(RECORDING.read_bytes()))


@pytest.mark.parametrize("log", LOGS)
def test_the_tables_are_as_recorded(recorded, log):
    for before, now in zip(recorded[log], tables_of(log), strict=True):
        before, now = (
            {
                name: kept
                for name, rows in own.items()
                if len(kept := without_the_mended(pd.DataFrame(**rows)))
            }
            for own in (before, now)
        )
        assert before.keys() == now.keys()
        for name in before:
            assert_same_rows(before[name], now[name], name)


if __name__ == "__main__":
    text = json.dumps({log: list(tables_of(log)) for log in LOGS}, sort_keys=True)
    RECORDING.write_bytes(lzma.compress(text.encode()))
