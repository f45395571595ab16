"""Real models on MovieLens 100K pass after one call, for little accuracy. benchmarks/repairs.py has more."""

import bias_audit
import numpy as np
import pytest
from support.movielens import hundred_thousand


@pytest.mark.parametrize("algorithm", ["wrmf", "ease", "item_knn"])
def test_a_real_model_passes_for_under_a_twentieth_of_its_ndcg(outside, algorithm):
    log, items, users = hundred_thousand(outside("data/ml-100k"))
    log = log.drop(columns="occurred_at").assign(is_test=np.arange(len(log)) % 5 == 0)
    result = bias_audit.audit(
        log,
        items,
        users=users,
        groups=["gender", "age"],
        split={"method": "given"},
        algorithms={algorithm: {}},
    )
    fixed = result.repair()
    assert fixed.passed and not result.passed
    before, after = (
        own.accuracy.query("user_group == 'all'").ndcg.item() for own in (result, fixed)
    )
    assert after > 0.95 * before
