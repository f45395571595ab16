"""Tuning, and training only what has changed."""

import re
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from bias_audit import AuditError
from bias_audit.training.cohort import Cohort
from bias_audit.training.study import train
from support.builds import ROOT
from support.cohorts import clustered_splits

OWN = """
import numpy as np
from own_helper import SIGN

class Model:
    def fit(self, data):
        self.counts = SIGN * data.interactions.sum(axis=0)
    def score(self, users):
        return np.tile(self.counts, (len(users), 1))
"""


def study(algorithms, splits=None, seed=0, **others):
    settings = {
        "seed": seed,
        "seeds": [seed],
        "experiments": {"x": {"list_length": 5, "split": {"fold_count": 2}}},
        "algorithms": {
            name: {
                "type": entry.get("type", name),
                "settings": entry.get("settings", {}),
                "also_try": entry.get("also_try", {}),
            }
            for name, entry in algorithms.items()
        },
        "rerankers": {},
        "has_default_algorithms": False,
        **others,
    }
    return train(
        settings, lambda _: Cohort.from_table(clustered_splits() if splits is None else splits)
    )


def trained(ledger):
    return {row["algorithm"] for row in ledger if row["was_trained"]}


def with_ratings(splits, ratings):
    return splits.set_column(splits.column_names.index("rating"), "rating", ratings)


def test_only_what_changed_is_trained():
    both, splits = {"most_popular": {}, "item_knn": {}}, clustered_splits()
    assert trained(study({"most_popular": {}})) == {"most_popular"}
    assert trained(study(both)) == {"item_knn"}
    assert trained(study(both, splits.take(list(reversed(range(len(splits))))))) == set()
    assert trained(study(both, rerankers={"fair": {"base": "item_knn"}})) == set()
    assert trained(study({**both, "item_knn": {"settings": {"neighbors": 3}}})) == {"item_knn"}
    assert trained(study(both, seed=1)) == set(both)
    assert trained(study(both, splits.slice(1))) == set(both)
    assert trained(study(both, with_ratings(splits, pc.add(splits["rating"], 1)))) == set(both)


def test_a_damaged_cache_is_trained_again(tmp_path):
    study({"most_popular": {}})
    for file in tmp_path.rglob("*.npz"):
        file.write_bytes(file.read_bytes()[:100])
    assert trained(study({"most_popular": {}})) == {"most_popular"}


def test_editing_a_helper_of_ones_own_recommender_retrains(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own_model.py").write_text(OWN)
    (tmp_path / "own_helper.py").write_text("SIGN = 1")
    own = {"own": {"type": "own_model:Model"}}
    assert trained(study(own)) == {"own"}
    assert trained(study(own)) == set()
    (tmp_path / "own_helper.py").write_text("SIGN = -1")
    assert trained(study(own)) == {"own"}


def test_lists_are_the_same_at_any_thread_count(tmp_path, monkeypatch):
    algorithms, lists = {name: {} for name in ("bpr", "wrmf", "svdpp", "user_knn", "ease")}, []
    for threads in ("1", "16"):
        monkeypatch.setenv("BIAS_AUDIT_THREADS", threads)
        monkeypatch.setenv("BIAS_AUDIT_DIR", str(tmp_path / threads))
        lists.append([pq.read_table(row["lists_path"]) for row in study(algorithms)])
    assert len(lists[0]) == 10
    assert lists[0] == lists[1]


def test_the_best_eligible_setting_wins_without_seeing_the_test_rows():
    entry = {"settings": {"neighbors": [1, 2]}, "also_try": {"neighbors": 15}}
    trials = [row for row in study({"user_knn": entry}) if row["role"] == "trial"]
    assert [(row["variant"], row["is_eligible"], row["is_chosen"]) for row in trials] == [
        ('{"neighbors": 1}', True, False),
        ('{"neighbors": 2}', True, True),
        ('{"neighbors": 15}', False, False),
    ]
    splits = clustered_splits()
    is_unseen = pc.or_(pc.equal(splits["fold"], 0), splits["is_validation"])
    ledger = study(
        {"user_knn": entry}, with_ratings(splits, pc.if_else(is_unseen, 2.0, splits["rating"]))
    )
    assert trained(row for row in ledger if row["role"] == "trial") == set()


def test_without_ratings_the_default_leaves_out_rating_models_and_a_request_is_an_error():
    splits = clustered_splits()
    splits, both = (
        with_ratings(splits, pa.nulls(len(splits), pa.float64())),
        {"bpr": {}, "svdpp": {}},
    )
    assert trained(study(both, splits, has_default_algorithms=True)) == {"bpr"}
    with pytest.raises(
        AuditError, match=r"svdpp with \{\} in experiment x cannot run: it predicts ratings"
    ):
        study(both, splits)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"type": "no_such_module:Model"}, "Cannot import 'no_such_module:Model'"),
        ({"type": "pathlib:Path"}, "needs the methods fit(data) and score"),
        (
            {"type": "examples.co_occurrence:CoOccurrence", "settings": {"dampng": 1}},
            "argument 'dampng'",
        ),
    ],
)
def test_a_faulty_recommender_gets_a_short_error(entry, message, monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(AuditError, match=re.escape(message)):
        study({"own": entry})
