"""What every recommender must do."""

import dataclasses

import numpy as np
import pyarrow as pa
import pytest
from bias_audit.errors import AuditError
from bias_audit.settings.algorithms import TYPES
from bias_audit.training.capacity import require_room
from bias_audit.training.cohort import Cohort
from bias_audit.training.fit import Fit, lists_table, run_fit
from bias_audit.training.recommenders import BUILT_IN
from bias_audit.training.top_n import recommend
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array
from support.cohorts import clustered_splits

each_type = pytest.mark.parametrize("kind", BUILT_IN)
# The defaults suit real data, which has a thousand times as many rows.
SMALL = {
    "bpr": {"learning_rate": 0.05},
    "biased_mf": {"learning_rate": 0.02},
    "svdpp": {"learning_rate": 0.02},
    "wrmf": {"factors": 2, "regularization": 1},
    "rank_als": {"factors": 2},
    "user_knn": {"neighbors": 10},
    "item_knn": {"neighbors": 10},
}


def lists_of(kind, splits, seed=0, length=5, threads=1, **setting):
    cohort = Cohort.from_table(splits)
    fit = Fit("x", f"my_{kind}", kind, {**SMALL.get(kind, {}), **setting}, 0, seed, length, length)
    return lists_table(run_fit(fit, cohort, threads), cohort).to_pylist()


@each_type
def test_lists_hold_only_unseen_items_in_order_of_score(kind):
    splits = clustered_splits()
    rows = lists_of(kind, splits)
    seen = {(row["user_id"], row["item_id"]) for row in splits.to_pylist() if row["fold"] != 0}
    assert len({(row["user_id"], row["item_id"]) for row in rows} - seen) == len(rows) >= 60 * 4
    assert rows == sorted(rows, key=lambda row: (row["user_id"], -row["score"], row["item_id"]))
    assert all(np.isfinite(row["score"]) for row in rows)


@each_type
def test_row_order_and_threads_change_nothing(kind):
    splits = clustered_splits()
    shuffled = splits.take(np.random.default_rng(1).permutation(len(splits)))
    assert lists_of(kind, splits) == lists_of(kind, shuffled, threads=3)


@pytest.mark.parametrize("kind", sorted(BUILT_IN.keys() - {"random", "most_popular"}))
def test_a_planted_taste_is_learnt(kind):
    rows = lists_of(kind, clustered_splits(), length=3)
    assert np.mean([int(row["user_id"]) % 2 == int(row["item_id"]) % 2 for row in rows]) > 0.75


@each_type
def test_users_with_everything_or_nothing_get_no_list_and_short_lists_stay_short(kind):
    pairs = [("all", item, 1) for item in "abc"] + [
        ("none", "a", 0),
        ("two", "a", 1),
        ("two", "b", 1),
    ]
    splits = pa.Table.from_pylist(
        [
            {"user_id": u, "item_id": i, "rating": 4.0, "fold": f, "is_validation": False}
            for u, i, f in pairs
        ]
    )
    oversized = {"factors": 20} if hasattr(BUILT_IN[kind], "factors") else {}
    rows = lists_of(kind, splits, **oversized)
    assert [(row["user_id"], row["item_id"]) for row in rows] == [("two", "c")]
    assert np.isfinite(rows[0]["score"])


@pytest.mark.parametrize("kind", ["bpr", "biased_mf", "svdpp"])
def test_divergence_names_the_algorithm_and_setting(kind):
    with pytest.raises(AuditError, match=rf'my_{kind} with {{"learning_rate": 900}}.*diverged'):
        lists_of(kind, clustered_splits(), learning_rate=900)


@pytest.mark.parametrize("kind", ["bpr", "biased_mf", "random", "wrmf"])
def test_the_seed_matters(kind):
    assert lists_of(kind, clustered_splits(), seed=1) != lists_of(kind, clustered_splits(), seed=2)


def test_a_job_that_cannot_fit_is_refused_with_the_estimate():
    fit = Fit("x", "ease", "ease", {}, 0, 0, 10, 10)
    with pytest.raises(AuditError, match=r"ease needs about 12,000\.\d\d GB .* 1,000,000 items"):
        require_room(fit, (1000, 10**6), 10**6, budget=8 * 10**9)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    arrays(float, (4, 7), elements=st.sampled_from([-np.inf, -1, 0, 1, 2])),
    arrays(bool, (4, 7)),
    st.integers(1, 9),
)
def test_top_n_equals_a_full_sort(scores, is_seen, length):
    model = type("Given", (), {"score": lambda self, users: scores[users]})()
    lists = recommend(model, csr_array(is_seen.astype(np.float32)), length)
    for user in range(4):
        allowed = [
            i
            for i in range(7)
            if is_seen[user].any() and not is_seen[user, i] and scores[user, i] > -np.inf
        ]
        assert [i for i in lists.items[user] if i >= 0] == sorted(
            allowed, key=lambda i: -scores[user, i]
        )[:length]


def test_the_settings_that_dbt_accepts_are_those_of_the_classes():
    rules = {
        kind: model.model_fields.keys() - {"type", "also_try"}
        for kind, model in TYPES.items()
        if kind != "rerank"
    }
    fields = {
        kind: {field.name for field in dataclasses.fields(cls)} for kind, cls in BUILT_IN.items()
    }
    assert {kind: set(rule) for kind, rule in rules.items()} == fields
