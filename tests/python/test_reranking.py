"""Re-rankers against an exact optimum and a naive version."""

import numpy as np
import pyarrow as pa
import pytest
from bias_audit.training.reranking.calibrated import calibrate
from bias_audit.training.reranking.candidates import served_candidates, trained_candidates
from bias_audit.training.reranking.choosing import Reach, apply_offsets
from bias_audit.training.reranking.group import category_counts, reach_targets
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
    candidates = trained_candidates(lists, users, np.arange(ITEMS), LENGTH, ITEMS)
    return candidates.with_draws(pa.array(map(str, range(ITEMS))), seed), member


def solve(candidates, member, targets, met_counts=USERS):
    weights = csr_array(member)
    reach = Reach.of(candidates, weights, np.broadcast_to(met_counts, len(targets)), 1)
    return reach_targets(candidates, weights, targets, reach)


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
    solution = solve(candidates, member, targets)
    assert (solution.is_chosen.sum(axis=1) == LENGTH).all()
    np.testing.assert_allclose(
        category_counts(candidates, solution.is_chosen, weights), solution.counts
    )
    assert np.abs(solution.counts - targets).max() <= (1 if options.get("overlap") else 0)
    total = candidates.scores[solution.is_chosen].sum()
    assert total == pytest.approx(best_total(candidates, member, solution.counts), rel=1e-3)


def test_the_stored_offsets_give_the_same_lists():
    candidates, member = case(0)
    solution = solve(candidates, member, np.array([40.0, 60, 60]))
    is_chosen = apply_offsets(candidates, csr_array(member), solution.offsets, solution.tie_break)
    assert (is_chosen == solution.is_chosen).all()


def test_a_target_out_of_reach_is_approached_with_a_bounded_offset_and_the_rest_share_the_gap():
    candidates, member = case(0, categories=15)
    solution = solve(candidates, member, np.r_[120.0, np.full(14, 40 / 14)])
    assert list(solution.is_bounded) == [True] + [False] * 14
    assert solution.counts[0] > 1.9 * USERS  # It has two items.
    assert (
        0
        < solution.offsets[0]
        <= np.median(candidates.scores[:, LENGTH - 1] - candidates.scores[:, -1]) + 0.001
    )
    assert np.ptp(solution.counts[1:]) <= 2


def test_an_offset_that_removes_a_category_is_no_larger_than_it_must_be():
    candidates, member = case(0)
    solution = solve(candidates, member, np.array([0.0, 80, 80]))
    assert solution.counts[0] == 0
    nearly = solution.offsets * [0.99, 1, 1]
    is_chosen = apply_offsets(candidates, csr_array(member), nearly, solution.tie_break)
    assert category_counts(candidates, is_chosen, csr_array(member))[0] > 0


def test_a_category_that_too_few_users_met_gets_no_offset():
    candidates, member = case(0)
    assert solve(candidates, member, np.array([40.0, 60, 60]), [USERS, USERS, 0]).offsets[2] == 0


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
    served = pa.Table.from_pylist(
        [{**row, "served_at": None, "context_key": 0, "score": None} for row in rows]
    )
    items = pa.array(list("abc"))
    candidates = served_candidates(served, items, length=3, depth=200).with_draws(items, 0)
    solution = solve(candidates, np.array([[1.0, 0], [1, 0], [0, 1]]), np.ones(2))
    for is_chosen, expected in ((candidates.unchanged(), "axb"), (solution.is_chosen, "axc")):
        assert candidates.lists_table(is_chosen, items).sort_by("rank")[
            "item_id"
        ].to_pylist() == list(expected)
