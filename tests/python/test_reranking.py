"""Re-rankers against an exact optimum and a naive version."""

import numpy as np
import pyarrow as pa
import pytest
from bias_audit.training.reranking.calibrated import calibrate
from bias_audit.training.reranking.candidates import served_candidates, trained_candidates
from bias_audit.training.reranking.group import category_counts, reach_targets, reachable_counts
from bias_audit.training.top_n import Lists
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array

USERS, ITEMS, LENGTH = 40, 30, 4


def case(seed, categories=3, overlap=0.0, is_tied=False):
    generator = np.random.default_rng(seed)
    member = np.eye(categories)[np.arange(ITEMS) % categories]
    member = np.maximum(member, generator.random(member.shape) < overlap)
    scores = generator.random((1 if is_tied else USERS, ITEMS)) + 0.5 * member[:, 0]
    scores = np.broadcast_to(scores, (USERS, ITEMS))
    order = np.argsort(-scores, axis=1)
    lists = Lists(order, np.take_along_axis(scores, order, axis=1))
    users = pa.array(map(str, range(USERS)))
    return trained_candidates(lists, users, np.arange(ITEMS), LENGTH, ITEMS), member


def best_total(candidates, member, counts):
    per_user = np.kron(np.eye(USERS), np.ones(ITEMS))
    per_category = member[candidates.items.ravel()].T
    constraints = [
        LinearConstraint(per_user, LENGTH, LENGTH),
        LinearConstraint(per_category, counts, counts),
    ]
    return -milp(
        -candidates.scores.ravel(), constraints=constraints, bounds=(0, 1), integrality=1
    ).fun


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"is_tied": True}, {"categories": 6, "overlap": 0.2}])
def test_group_reaches_its_target_with_the_least_loss(seed, options):
    candidates, member = case(seed, **options)
    weights = csr_array(member)
    targets = np.round(member.mean(axis=0) * USERS * LENGTH)
    targets[0] += 0 if options.get("overlap") else USERS * LENGTH - targets.sum()
    solution = reach_targets(candidates, weights, targets, seed)
    assert (solution.is_chosen.sum(axis=1) == LENGTH).all()
    np.testing.assert_allclose(
        category_counts(candidates, solution.is_chosen, weights), solution.counts
    )
    assert np.abs(solution.counts - targets).max() <= (1 if options.get("overlap") else 0)
    total = candidates.scores[solution.is_chosen].sum()
    assert total == pytest.approx(best_total(candidates, member, solution.counts), rel=1e-3)


def test_the_stored_offsets_give_the_same_lists():
    candidates, member = case(0)
    solution = reach_targets(candidates, csr_array(member), np.array([40.0, 60, 60]), 0)
    adjusted = candidates.scores + (member @ solution.offsets)[candidates.items]
    is_chosen = adjusted >= np.sort(adjusted)[:, [-LENGTH]]
    assert (is_chosen != solution.is_chosen).sum() <= 4  # Two swaps, from the tie-breaking noise.


def test_a_target_out_of_reach_is_approached_and_measured():
    candidates, member = case(0, categories=15)
    targets = np.r_[120.0, np.full(14, 40 / 14)]
    assert reachable_counts(candidates, csr_array(member))[1][0] == 2 * USERS
    assert reach_targets(candidates, csr_array(member), targets, 0).counts[0] == 2 * USERS


@pytest.mark.parametrize("strength", [0, 0.3, 1])
def test_calibrated_equals_a_naive_greedy_search(strength):
    candidates, member = case(1, categories=5, overlap=0.3)
    splits = member / member.sum(axis=1, keepdims=True)
    tastes = np.random.default_rng(2).dirichlet(np.ones(5), USERS)
    is_chosen, weight = calibrate(candidates, csr_array(splits), tastes, strength), 0.99 * strength

    def objective(user, places):
        scores, p = candidates.scores[user], tastes[user]
        scaled = (scores - scores.min()) / np.ptp(scores)
        q = 0.99 * splits[candidates.items[user, places]].mean(axis=0) + 0.01 * p
        return (1 - weight) * scaled[places].sum() / LENGTH - weight * (p * np.log(p / q)).sum()

    for user in range(USERS):
        places = []
        for _ in range(LENGTH):
            values = {n: objective(user, [*places, n]) for n in range(ITEMS) if n not in places}
            places.append(max(values, key=values.get))
        assert sorted(places) == list(np.flatnonzero(is_chosen[user]))


def test_served_slots_outside_the_categories_stay_in_place():
    rows = [{"user_id": "u", "item_id": item, "rank": rank} for rank, item in enumerate("axbc", 1)]
    served = pa.Table.from_pylist([{**row, "served_at": None, "score": None} for row in rows])
    items = pa.array(list("abc"))
    candidates = served_candidates(served, items, length=3, depth=200)
    solution = reach_targets(candidates, csr_array([[1.0, 0], [1, 0], [0, 1]]), np.ones(2), 0)
    for is_chosen, expected in ((candidates.unchanged(), "axb"), (solution.is_chosen, "axc")):
        assert candidates.lists_table(is_chosen, items).sort_by("rank")[
            "item_id"
        ].to_pylist() == list(expected)
