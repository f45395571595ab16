"""Each model against its loss or formula, written out naively."""

import numpy as np
import pytest
from bias_audit.training.protocol import TrainingData
from bias_audit.training.recommenders import (
    BiasedMf,
    Ease,
    ItemKnn,
    SvdPlusPlus,
    UserKnn,
    Wrmf,
    bpr,
    rating_models,
)
from bias_audit.training.recommenders.rank_als import RankingLoss
from bias_audit.training.simd import width_of
from scipy import stats
from scipy.sparse import csr_array

RATINGS = np.array([[5, 0, 3, 0, 1], [0, 4, 0, 2, 2], [1, 0, 0, 5, 0], [2, 3, 4, 0, 0]], np.float32)
RATED = (RATINGS > 0).astype(np.float32)
DATA = TrainingData(csr_array(RATED), csr_array(RATINGS), seed=0)
PAIRS = list(zip(*np.nonzero(RATINGS), strict=True))
EVERYONE = np.arange(4)


def normal(*shapes):
    generator = np.random.default_rng(0)
    return [generator.normal(0, 0.3, shape).astype(np.float32) for shape in shapes]


def gradients(loss, parameters):
    parameters = [values.astype(float) for values in parameters]
    result = [np.zeros_like(values) for values in parameters]
    for values, gradient in zip(parameters, result, strict=True):
        for index in np.ndindex(values.shape):
            for sign in (1, -1):
                values[index] += sign * 1e-5
                gradient[index] += sign * loss(*parameters) / 2e-5
                values[index] -= sign * 1e-5
    return result


def test_a_bpr_step_follows_the_gradient():
    def loss(p, q):
        penalty = 0.05 * (p[1] @ p[1] + q[2] @ q[2] + q[4] @ q[4])
        return np.log1p(np.exp(-p[1] @ (q[2] - q[4]))) + penalty

    before = normal((4, 24), (5, 24))
    after = [values.copy() for values in before]
    bpr.take_steps(
        np.array([[1, 2, 4]], np.uint32),
        *after,
        np.float32(0.5),
        np.float32(0.1),
        width_of(after[0]),
    )
    for old, new, gradient in zip(before, after, gradients(loss, before), strict=True):
        np.testing.assert_allclose((old - new) / 0.5, gradient, atol=1e-5)


def test_bpr_draws_unseen_items_uniformly():
    history, triples = np.arange(0, 20_000, 2, dtype=np.int32), np.zeros((10_000, 3), np.uint32)
    bpr.draw_triples(3, history, np.zeros(20_000, bool), np.uint64(1), triples)
    assert (triples[:, 1:] % 2 == [0, 1]).all()
    for column in (1, 2):
        assert stats.chisquare(np.bincount(triples[:, column] // 1000)).pvalue > 0.01


def predict(user_biases, item_biases, p, q, y, is_svdpp):
    tastes = p + is_svdpp * RATED @ y / np.sqrt(RATED.sum(axis=1, keepdims=True))
    return RATINGS.sum() / RATED.sum() + user_biases[:, None] + item_biases + tastes @ q.T


@pytest.mark.parametrize("is_svdpp", [False, True])
def test_a_slow_epoch_of_a_rating_model_follows_the_gradient(is_svdpp):
    def loss(bu, bi, p, q, y):
        errors = RATINGS - predict(bu, bi, p, q, y, is_svdpp)
        sizes = [
            bu[u] ** 2
            + bi[i] ** 2
            + p[u] @ p[u]
            + q[i] @ q[i]
            + is_svdpp * RATED[u] @ (y * y).sum(axis=1)
            for u, i in PAIRS
        ]
        return (sum(errors[pair] ** 2 for pair in PAIRS) + 0.3 * sum(sizes)) / 2

    before, rate = normal(4, 5, (4, 24), (5, 24), (5, 24)), np.float32(2e-4)
    after = rating_models.Parameters(*(values.copy() for values in before))
    rounds = rating_models.deal_rounds(
        DATA.ratings, np.float32(RATINGS.sum() / RATED.sum()), np.random.default_rng(0)
    )
    rating_models.run_epoch(
        rounds, np.array([0]), after, rate, np.float32(0.3), is_svdpp, width_of(after.users)
    )
    for old, new, gradient in zip(before, after, gradients(loss, before), strict=True):
        np.testing.assert_allclose((old - new) / rate, gradient, atol=0.02)


@pytest.mark.parametrize("model", [BiasedMf, SvdPlusPlus])
def test_a_rating_models_scores_are_its_fitted_ratings(model):
    fitted = model(epochs=2000, learning_rate=0.02, regularization=0, initial_deviation=0.1).fit(
        DATA
    )
    np.testing.assert_allclose(fitted.score(EVERYONE) * RATED, RATINGS, atol=0.01)


@pytest.mark.parametrize("weights", [np.full(5, 0.2), RATED.sum(axis=0, dtype=float) / 11])
def test_rank_als_steps_minimise_its_loss(weights):
    def loss(p, q):
        terms = (
            weights[j] * (p[u] @ (q[i] - q[j]) - RATINGS[u, i] + RATINGS[u, j]) ** 2
            for u, i in PAIRS
            for j in range(5)
        )
        return sum(terms) + 0.5 * ((p * p).sum() + (q * q).sum())

    steps, items = RankingLoss(DATA.ratings, weights, 0.5), normal((5, 3))[0].astype(float)
    users = steps.best_users(items)
    np.testing.assert_allclose(gradients(loss, [users, items])[0], 0, atol=1e-6)
    items = steps.better_items(users, items)
    np.testing.assert_allclose(gradients(loss, [users, items])[1][-1], 0, atol=1e-6)  # Moved last.
    for _ in range(400):
        items = steps.better_items(users, items)
    np.testing.assert_allclose(gradients(loss, [users, items])[1], 0, atol=1e-5)


def test_wrmf_ends_at_a_stationary_point_of_hus_loss():
    def loss(p, q):
        return ((1 + 3 * RATED) * (RATED - p @ q.T) ** 2).sum() + 0.5 * (
            (p * p).sum() + (q * q).sum()
        )

    model = Wrmf(factors=2, epochs=300, regularization=0.5, alpha=3).fit(DATA)
    assert np.abs(model.item_factors).max() > 0.3
    for gradient in gradients(loss, [model.user_factors, model.item_factors]):
        np.testing.assert_allclose(gradient, 0, atol=1e-3)


def test_ease_is_a_ridge_regression_of_each_item_on_the_others():
    scores = Ease(regularization=2).fit(DATA).score(EVERYONE)
    for item in range(5):
        others = np.delete(RATED, item, axis=1)
        weights = np.linalg.solve(others.T @ others + 2 * np.eye(4), others.T @ RATED[:, item])
        np.testing.assert_allclose(scores[:, item], others @ weights, atol=1e-5)


def nearest_two(vectors):
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    similarities = unit @ unit.T * (1 - np.eye(len(unit)))
    return similarities * (similarities >= np.sort(similarities)[:, [-2]])


def test_neighbour_scores_are_sums_of_the_nearest_similarities():
    for model, expected in (
        (UserKnn, nearest_two(RATINGS) @ RATED),
        (ItemKnn, RATED @ nearest_two(RATINGS.T).T),
    ):
        scores = model(neighbors=2).fit(DATA).score(EVERYONE)
        np.testing.assert_allclose(scores, np.where(expected > 0, expected, -np.inf), atol=1e-6)
