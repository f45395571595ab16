"""The call leaves out what the settings and columns rule out, and no public table changes by that."""

import bias_audit
import pandas as pd
import pytest
from bias_audit.inprocess import warehouse
from support.compare import assert_same_audit
from support.shops import START, Shop
from support.words import unmarked

SHOP = Shop(3, 300)
PLAIN = SHOP.inputs(SHOP.lists(boost=2)) | {"groups": ["gender"]}
DAYS = [START + pd.Timedelta(days=day) for day in range(6)]
SURFACES = pd.concat(
    SHOP.lists(boost=boost, surface=name, served_at=START + pd.Timedelta(hours=boost))
    for name, boost in (("home", 3), ("email", 0.3))
)
LATE = pd.to_datetime(pd.Series(["2020-01-01", "2030-01-01", *["2020-01-01"] * 3] * 400))
# Each lifts one rule or two, so that the others are tried beside it.
CASES = {
    "plain": {},
    "fair": {"served_lists": SHOP.lists()},
    "days": {
        "served_lists": pd.concat(SHOP.lists(boost=1 + 2 * (day > DAYS[3]), served_at=day) for day in DAYS)
    },
    "a spare column": {"served_lists": SURFACES},
    "a cut": {"served_lists": SURFACES, "groups": ["surface"]},
    "two attributes": {
        "served_lists": SHOP.lists(boost=5, who="gender == 'F' and age == 'old'"),
        "groups": ["gender", "age"],
    },
    "search_groups": {"served_lists": SHOP.lists(boost=3, who="age == 'old'"), "search_groups": True},
    "own": {
        "items": SHOP.items.assign(gender=["F", "M"] * 1000),
        "category_by": {"own": "gender"},
        "groups": [],
    },
    "unavailable": {"unavailable": [{"category": "Beer", "gender": "F"}]},
    "dates": {
        "items": SHOP.items.assign(available_from=LATE),
        "served_lists": SHOP.lists(served_at=START),
    },
    "popularity": {"category_by": "popularity"},
    "the catalogue": {"against": "catalog"},
    "folds": {"served_lists": pd.concat(SHOP.lists(fold=fold) for fold in range(5)), "split": {"method": "kfold"}},
    "a re-ranker": {
        "list_length": 5,
        "algorithms": {"fair": {"type": "rerank", "base": "served", "attribute": "all"}},
    },
}  # fmt: skip


def test_a_plain_audit_builds_nothing_of_the_study_or_the_searches():
    result = bias_audit.audit(**PLAIN)
    unmarked(result)
    built = {name for (name,) in result._tables.connection.sql("show tables").fetchall()}
    assert "int_audit__estimates" in built
    unread = "training user_labels stretches"
    assert not built & {f"int_audit__{name}" for name in unread.split()}


@pytest.mark.integration
@pytest.mark.parametrize("case", CASES)
def test_the_tables_are_the_same_as_when_every_model_is_built(case, monkeypatch):
    quick = bias_audit.audit(**PLAIN | CASES[case])
    monkeypatch.setattr(warehouse, "RULES", {})
    assert_same_audit(bias_audit.audit(**PLAIN | CASES[case]), quick, ["audit_runs"])
