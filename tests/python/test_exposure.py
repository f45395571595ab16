"""Exposure against plain counting, and against LensKit (`make test-peers`)."""

import json
from collections import Counter

import bias_audit
import numpy as np
import pytest
from support import naive
from support.builds import run
from support.peers import lenskit_python

ITEMS = 300
RULES = {"flat": "flat", "geometric": {"geometric": 0.85}, "log": "log"}
LENSKIT = """
import json, sys
from lenskit.data import ItemList
from lenskit.metrics.ranking import ExposureGini, GeometricRankWeight, ListGini, LogRankWeight
lists = [ItemList(items, ordered=True) for items in json.loads(sys.argv[1])]
count = int(sys.argv[2])
metrics = {
    "flat": ListGini(items=count),
    "geometric": ExposureGini(items=count, weight=GeometricRankWeight(0.85)),
    "log": ExposureGini(items=count, weight=LogRankWeight(offset=1)),
}
ginis = {k: m.global_aggregate([m.compute_list_data(x, None) for x in lists]) for k, m in metrics.items()}
print(json.dumps(ginis, default=float))
"""


@pytest.fixture(scope="module")
def audited():
    draw, odds = np.random.default_rng(0), 1 / np.arange(1, ITEMS + 1)
    histories, lists = (
        {user: draw.choice(ITEMS, 10, False, odds / odds.sum()).tolist() for user in range(100)}
        for _ in range(2)
    )
    items = {"item_id": range(ITEMS), "category": ["A"] * ITEMS}
    settings = {
        "audit_experiments": {name: {"position_weight": rule} for name, rule in RULES.items()}
    }
    return (
        histories,
        lists,
        bias_audit.audit(histories, items, lists, settings=settings).exposure.set_index(
            "experiment"
        ),
    )


@pytest.mark.parametrize("name", RULES)
def test_exposure_follows_the_position_weight(audited, name):
    histories, lists, exposure = audited
    shown, bands = Counter(), naive.popularity_bands(histories.values())
    for own in lists.values():
        shown.update(
            {item: naive.slot_amount(rank, RULES[name]) for rank, item in enumerate(own, 1)}
        )
    amounts = np.array([shown[item] for item in range(ITEMS)])
    expected = {
        "coverage_share": len(shown) / ITEMS,
        "gini": np.abs(amounts[:, None] - amounts).sum() / (2 * ITEMS * amounts.sum()),
        "long_tail_share": sum(shown[item] for item in shown if bands[item] == "tail")
        / amounts.sum(),
    }
    assert exposure.loc[name, list(expected)].to_dict() == pytest.approx(expected, abs=1e-9)


@pytest.mark.peers
def test_gini_equals_lenskits(audited, tmp_path):
    _, lists, exposure = audited
    log = run([lenskit_python(tmp_path), "-c", LENSKIT, json.dumps(list(lists.values())), ITEMS])
    # LensKit adds exposure up as 4-byte floats.
    assert exposure.gini.to_dict() == pytest.approx(json.loads(log.splitlines()[-1]), abs=1e-6)
