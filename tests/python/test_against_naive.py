"""The SQL agrees with plain loops on random small inputs, under every weight."""

import pytest
from support import naive
from support.audits import Built
from support.cases import (
    EXPERIMENTS,
    MIXED_EXPERIMENTS,
    WEIGHTED_EXPERIMENTS,
    random_inputs,
    timed_inputs,
    variables_for,
)

CELL = ("algorithm", "group_attribute", "user_group", "category")
MARTS = ("bias_disparity", "accuracy", "calibration", "algorithm_comparisons")


def assert_like_the_loops(experiments, inputs):
    built = Built(variables_for(experiments), *MARTS, is_checked=False, **inputs)
    for name, options in experiments.items():
        expected, own = naive.Audit(options, **inputs), f"where experiment = '{name}'"
        measured = {
            tuple(row[key] for key in CELL): row for row in built.rows(f"from bias_disparity {own}")
        }
        assert measured.keys() == expected.cells.keys()
        for key, cell in expected.cells.items():
            for column, value in cell.items():
                # The t quantile and the p-value are series; the standard error behind them is exact.
                margin = (
                    {"abs": 3e-4 * max(1, value or 0)}
                    if "ci_" in column or column == "p_value"
                    else {"abs": 1e-9}
                )
                assert measured[key][column] == pytest.approx(value, **margin), (name, key, column)
        for table, column, figures in (
            ("accuracy", "ndcg", expected.ndcgs),
            ("calibration", "miscalibration", expected.miscalibrations),
        ):
            rows = built.values(
                f"select {', '.join(CELL[:3])}, {column} from {table} {own} and user_count > 0"
            )
            assert {row[:3]: row[3] for row in rows} == pytest.approx(figures, abs=1e-9), (
                name,
                table,
            )


@pytest.mark.parametrize("seed", range(6))
def test_every_figure_matches(seed):
    assert_like_the_loops({**EXPERIMENTS, **WEIGHTED_EXPERIMENTS}, random_inputs(seed))


def test_settings_combine_and_a_history_can_end_at_each_users_first_list():
    assert_like_the_loops(MIXED_EXPERIMENTS, timed_inputs(6))


def test_ids_come_back_unchanged_and_a_pair_has_one_fold():
    inputs = random_inputs(0)
    built = Built(variables_for({"full": EXPERIMENTS["full"]}), "splits", **inputs)
    pairs = {(event["user_id"], event["item_id"]) for event in inputs["interactions"]}
    assert sorted(built.values("select user_id, item_id, fold from splits")) == sorted(
        (*pair, naive.fold_of(*pair, 2)) for pair in pairs
    )
