"""Compares two audits table by table, to 1e-9."""

import numpy as np
import pandas as pd

# These describe the run rather than the data.
OF_THE_RUN = {"run_id", "run_at", "previous_run_id"}


def assert_same_rows(expected, found, table, skipped=()):
    """Data frames in any row order. `found` may have further columns."""
    names = [name for name in expected.columns if name not in {*OF_THE_RUN, *skipped}]
    keys = [name for name in names if expected[name].dtype != float or name == "strength"]
    assert len(expected) == len(found), table
    expected, found = (
        frame[names].sort_values(keys).reset_index(drop=True) for frame in (expected, found)
    )
    for name in names:
        if expected[name].dtype == float:
            np.testing.assert_allclose(
                found[name], expected[name], 1e-9, 1e-9, err_msg=f"{table}.{name}"
            )
        else:
            pd.testing.assert_series_equal(found[name], expected[name], obj=f"{table}.{name}")


def assert_same_audit(expected, found, skipped=()):
    """Results of bias_audit.audit() or open(). `skipped` names tables and columns."""
    tables = sorted(set(expected.tables) - {"input_checksums", *skipped})
    assert len(tables) >= 14
    for table in tables:
        assert_same_rows(getattr(expected, table), getattr(found, table), table, skipped)
