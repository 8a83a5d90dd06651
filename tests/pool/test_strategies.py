import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.pool import MonteCarloEER

from worthasking.pool import STRATEGIES, ParzenWindow, Pool, next_batch, risk
from worthasking.pool.greedy import ENOUGH_LABELS, STEERING, guide, typical_distance, without_hubs


def make_pool(sigma, n_rows=25, n_labels=6, seed=0):
    codes = np.where(np.arange(n_rows) < n_labels, np.arange(n_rows) % 3, -1)
    return Pool(np.random.default_rng(seed).normal(size=(n_rows, 3)), codes, sigma)


def refitted_risk(pool, candidate, rows):
    X, y = pool.X[pool.labelled], pool.codes[pool.labelled]
    chances = ParzenWindow(pool.sigma).fit(X, y).predict_proba(pool.X[[candidate]])[0]
    models = [
        ParzenWindow(pool.sigma).fit(np.vstack([X, pool.X[candidate]]), [*y, c]) for c in range(3)
    ]
    return chances @ [1 - m.predict_proba(pool.X[rows]).max(axis=1).mean() for m in models]


@pytest.mark.parametrize("sigma", [0.03, 0.4, 2])
def test_both_risks_equal_refitting_even_where_kernels_underflow(sigma):
    pool = make_pool(sigma)
    over_pool = [-refitted_risk(pool, c, slice(None)) for c in pool.candidates]
    as_printed = [-refitted_risk(pool, c, [*pool.labelled, c]) for c in pool.candidates]
    np.testing.assert_allclose(risk(pool, prior=0), over_pool, atol=1e-10)
    np.testing.assert_allclose(STRATEGIES["risk_as_printed"](pool), as_printed, atol=1e-10)


@pytest.mark.parametrize("sigma", [0.2, 1])
def test_risk_equals_scikit_activemls(sigma):
    pool = make_pool(sigma)
    gamma = {"gamma": 1 / (2 * sigma**2)}
    window = ParzenWindowClassifier(classes=[0, 1, 2], class_prior=1e-3, metric_dict=gamma)
    y = np.where(pool.codes < 0, np.nan, pool.codes)
    theirs = MonteCarloEER().query(pool.X, y, window, return_utilities=True)[1][0, pool.candidates]
    np.testing.assert_allclose(risk(pool) * len(pool.X), theirs, atol=1e-9)


def test_a_pool_that_grew_equals_a_fresh_one():
    pool = make_pool(0.5)
    risk(pool)
    for row, code in [(7, 1), (9, 3)]:  # the second is a new class
        pool.add(np.array([row]), np.array([code]))
        np.testing.assert_allclose(risk(pool), risk(Pool(pool.X, pool.codes, 0.5)))


@pytest.mark.parametrize("name", ["uncertainty", "risk_as_printed"])
def test_with_one_class_every_utility_ties(name):
    assert np.ptp(STRATEGIES[name](make_pool(0.5, n_labels=1))) == 0


@pytest.mark.parametrize("sigma", [0.02, 0.3, 3])
def test_uncertainty_on_a_large_pool_has_the_exact_leaders(sigma):
    pool = make_pool(sigma, n_rows=5_000, n_labels=30)
    exact, found = 1 / pool.probabilities().max(axis=1), STRATEGIES["uncertainty"](pool)
    np.testing.assert_allclose(found, exact, rtol=5e-3)
    assert np.argsort(-found)[:32].tolist() == np.argsort(-exact)[:32].tolist()


def test_the_default_equals_its_formula():
    pool = make_pool(None, n_rows=100, n_labels=40)
    rows = without_hubs(pool.X)
    squares = cdist(rows, rows, "sqeuclidean") / typical_distance(rows) ** 2
    cover, known = 1 / (1 + squares / (2 * 0.25**2)), pool.labelled
    labels, guess = np.eye(3)[pool.codes[known]], guide(pool.X, known, np.eye(3)[pool.codes[known]])
    powers = np.where(np.eye(100), -np.inf, -squares / (2 * 0.2**2))
    window, expected = softmax(powers[:, known], axis=1) @ labels, []
    for c in pool.candidates:
        after = softmax(powers[:, [*known, c]], axis=1) @ np.vstack([labels, guess[c]])
        steering = ((after - window) * (guess - window)).sum()
        gain = np.maximum(cover[c] - cover[known].max(axis=0), 0).sum()
        expected.append(gain + STEERING * (40 / ENOUGH_LABELS) ** 2 * steering)
    np.testing.assert_allclose(next(STRATEGIES["default"](pool)), expected, atol=1e-3)


def test_lazy_coverage_picks_what_a_full_search_picks():
    pool = make_pool(None, n_rows=700, n_labels=3)
    rows = without_hubs(pool.X[np.roll(np.arange(700), -3)])  # in the strategy's own order
    width, rows = typical_distance(rows) / 4, np.roll(rows, 3, axis=0)
    kernel = 1 / (1 + cdist(rows, rows, "sqeuclidean") / (2 * width**2))
    covered, steps, picked = kernel[:3].max(axis=0), STRATEGIES["coverage"](pool), None
    for _ in range(20):
        picked = int(steps.send(picked).argmax())
        gains = np.maximum(kernel[3:] - covered, 0).sum(axis=1)
        assert gains[picked] == pytest.approx(gains.max(), rel=0.01)
        covered = np.maximum(covered, kernel[3 + picked])


def test_in_many_dimensions_the_default_also_buys_rows_on_the_rim():
    X = np.random.default_rng(0).normal(size=(1_000, 30))
    radii = np.linalg.norm(X, axis=1)
    bought = next_batch(X, [None] * len(X), 100)
    assert 0.35 < (radii[bought] > np.median(radii)).mean() < 0.65
