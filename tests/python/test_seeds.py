"""Several seeds, intervals of accuracy, and paired tests."""

import bias_audit
import numpy as np
import pyarrow as pa
import pytest
from bias_audit.training.ledger import LEDGER_COLUMNS, seed_rows
from scipy import stats
from support.audits import Built
from support.simulation import World, cells_of, coverage
from support.words import unmarked

pytestmark = pytest.mark.integration

ALGORITHMS = {
    "bpr": {"epochs": 10},
    "item_knn": {},
    "most_popular": {},
    "fair": {"type": "rerank", "base": "bpr", "attribute": "gender", "compare_strengths": [0]},
}


def study(seed, algorithms=ALGORITHMS):
    return bias_audit.audit(
        **bias_audit.demo_data(300, 80),
        groups=["gender"],
        split={"method": "kfold", "folds": 2},
        algorithms=algorithms,
        compare_to="item_knn",
        seed=seed,
    )


@pytest.fixture(scope="module")
def three():
    return study([4, 5, 6])


def test_figures_are_the_mean_of_what_each_seed_gives_alone(three):
    alone = [
        study(seed, {name: ALGORITHMS[name] for name in ("bpr", "item_knn")}) for seed in (4, 5, 6)
    ]
    for table, columns in {
        "bias_disparity": "slot_count, shown_sum, excess_disparity, bias_disparity",
        "accuracy": "ndcg, recall",
        "calibration": "miscalibration",
        "exposure": "coverage_share, gini",
        "taste_fit": "taste_slope, reliability",
    }.items():
        order = "user_group, category" if table == "bias_disparity" else "user_group"
        sql = f"select {columns} from {table} where algorithm = 'bpr' order by {order}"
        np.testing.assert_allclose(
            three.query(sql), np.mean([own.query(sql) for own in alone], axis=0), atol=1e-9
        )
    sql = "select excess_disparity, excess_ci_low from {} and algorithm = 'bpr' order by user_group, category"
    np.testing.assert_allclose(
        three.query(sql.format("seed_disparities where seed = 5")),
        alone[1].query(sql.format("bias_disparity where true")),
    )
    assert "are about the one fit that was trained" in unmarked(alone[0])
    assert "means over 3 seeds" in unmarked(three)


def test_deterministic_algorithms_train_once_and_a_re_ranker_follows_each_seed(three):
    assert three.audit_runs.trained_model_count[0] == (3 + 1 + 1) * 2
    counts = three.bias_disparity.groupby("algorithm").seed_count.max().dropna()
    assert counts.to_dict() == {"bpr": 3, "fair": 3}
    unchanged = three.mitigation_tradeoffs.query("strength == 0")
    np.testing.assert_allclose(unchanged[["changed_share", "ndcg_loss_share"]], 0, atol=1e-12)
    assert len(three.accuracy_by_fold.query("user_group == 'all'")) == (3 + 3 + 1 + 1) * 2


def test_the_paired_test_and_the_intervals_agree_with_scipy(three):
    scores = (
        three.user_accuracy.merge(three.user_groups)
        .set_index(["algorithm", "user_group", "user_id"])
        .sort_index()
    )
    found = three.accuracy_comparisons
    for row in found.query("algorithm == 'most_popular'").itertuples():
        own, other = (
            scores.loc[name, row.user_group][row.measure].dropna()
            for name in ("most_popular", "item_knn")
        )
        test = stats.ttest_rel(own, other)
        assert row.p_value == pytest.approx(test.pvalue, abs=1e-6)
        assert (row.ci_low, row.ci_high) == pytest.approx(test.confidence_interval(), abs=1e-6)
    np.testing.assert_allclose(
        found.q_value, stats.false_discovery_control(found.p_value), atol=1e-9
    )
    clear = found.query("q_value < 0.05")
    is_gain = (clear.difference > 0) != (clear.measure == "miscalibration")
    assert list(clear.verdict) == ["better" if gain else "worse" for gain in is_gain]
    assert "worse" in set(clear.verdict)

    [row] = three.accuracy.query("algorithm == 'item_knn' and user_group == 'F'").itertuples()
    expected = stats.ttest_1samp(scores.loc["item_knn", "F"].ndcg.dropna(), 0).confidence_interval()
    assert (row.ndcg_ci_low, row.ndcg_ci_high) == pytest.approx(expected, abs=1e-6)


def test_a_gap_in_accuracy_adds_the_margins_of_both_sides(three):
    scores = three.user_accuracy.merge(three.user_groups).query("algorithm == 'item_knn'").dropna()
    sides = [scores.ndcg[scores.user_group == group] for group in "FM"]
    margin = np.hypot(*(stats.sem(side) * stats.t.ppf(0.975, len(side) - 1) for side in sides))
    [row] = three.accuracy_gaps.query("algorithm == 'item_knn' and user_group == 'F'").itertuples()
    assert (row.gap - row.ci_low, row.ci_high - row.gap) == pytest.approx(
        (margin, margin), abs=1e-6
    )


def seeded_cells(generator, luck, group_count):
    """Each seed moves each group's second category by its own luck. Users have lasting quirks as well."""
    world = World(generator, [100] * group_count, np.array([0.5, 0.3, 0.2]))
    quirks = generator.gamma(20 * world.odds + 1e-9)
    fits, lists = [], []
    for seed in range(5):
        boosts = {(group, 1): generator.normal(0, luck) for group in range(group_count)}
        rows = world.lists(
            boosts, odds=quirks / quirks.sum(axis=1, keepdims=True), path=str(seed), score=1.0
        )
        rows = rows.append_column("context_key", pa.repeat(0, len(rows)))
        rows = rows.drop_columns("served_at").append_column(
            "served_at", pa.nulls(len(rows), pa.timestamp("us"))
        )
        lists.append(rows)
        fits.append(
            {
                "experiment": "main",
                "algorithm": "x",
                "role": "audited",
                "variant": "",
                "seed": seed,
                "lists_path": str(seed),
            }
        )
    kinds = {
        "string": pa.string(),
        "boolean": pa.bool_(),
        "double": pa.float64(),
        "int": pa.int32(),
        "bigint": pa.int64(),
    }
    ledger = pa.Table.from_pylist(
        fits + seed_rows(fits), pa.schema({n: kinds[k] for n, k in LEDGER_COLUMNS.items()})
    )
    inputs = world.inputs(lists[0])
    del inputs["served_lists"]
    built = Built(
        {"audit_experiments": {"main": {"groups": ["team"]}}, "audit_algorithms": {"bpr": {}}},
        "bias_disparity",
        is_checked=False,
        given={"int_audit__training": ledger, "audit_step_lists": pa.concat_tables(lists)},
        **inputs,
    )
    return [cell for cell in cells_of(built) if cell["column"] == 1]


def test_the_interval_widens_to_cover_the_luck_of_seeds():
    assert 0.89 <= coverage(seeded_cells(np.random.default_rng(0), 0.2, 150)) <= 0.99


@pytest.mark.slow
@pytest.mark.parametrize("luck", [0.03, 0.1, 0.2])
def test_the_interval_over_five_seeds_covers_93_to_97_percent(luck):
    generator = np.random.default_rng(1)
    share = coverage([cell for _ in range(4) for cell in seeded_cells(generator, luck, 500)])
    print(f"luck {luck}: {share:.1%}")
    assert 0.93 <= share <= 0.97


def test_movielens_ages_can_be_cut_where_they_are_exact(outside):
    def groups(name, edges):
        inputs = {"movielens": {"path": str(outside(f"data/{name}")), "bands": {"age": edges}}}
        built = Built(
            {"audit_inputs": inputs, "audit_experiments": {"x": {"groups": ["age"]}}},
            "stg_audit__users",
        )
        return dict(built.values("select label_1, count(*) from stg_audit__users group by 1"))

    young = sum(
        int(line.split("|")[1]) < 30
        for line in outside("data/ml-100k/u.user").read_text().splitlines()
    )
    assert groups("ml-100k", [30]) == {"under 30": young, "30 and over": 943 - young}
    with pytest.raises(bias_audit.AuditError, match="1M has no exact ages"):
        groups("ml-1m", [30])
