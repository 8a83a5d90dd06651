import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from worthasking.pool import ParzenWindow, best_sigma, sigma_errors, weighted_auc
from worthasking.pool.parzen import SIGMAS, KernelSums


@parametrize_with_checks([ParzenWindow(), ParzenWindow(sigma=0.5)])
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("sigma", [0.01, 0.5, 20])
def test_sums_added_in_steps_equal_the_formula(sigma):
    rng = np.random.default_rng(0)
    X, points, codes = rng.normal(size=(9_000, 3)), rng.normal(size=(40, 3)), np.arange(40) % 3
    expected = softmax(-cdist(X, points, "sqeuclidean") / (2 * sigma**2), 1) @ np.eye(3)[codes]
    votes = KernelSums(X, sigma, 3)
    for part in np.split(np.arange(40), [1, 1, 5]):
        votes.add(points[part], codes[part])
    np.testing.assert_allclose(votes.probabilities().T, expected, atol=1e-9)


def test_cross_validation_equals_refitting_and_finds_the_least_error():
    rng = np.random.default_rng(1)
    y = np.arange(45) % 3
    X = rng.normal(size=(45, 2)) + y[:, None]
    refitted = [
        ParzenWindow(0.7).fit(np.delete(X, i, 0), np.delete(y, i)).predict_proba(X[[i]])[0]
        for i in range(45)
    ]
    error = ((refitted - np.eye(3)[y]) ** 2).sum(axis=1).mean()
    assert sigma_errors(X, y, [0.7])[0] == pytest.approx(error, abs=1e-6)
    grid = SIGMAS * np.sqrt(X.var(axis=0).sum())
    assert best_sigma(X, y) == pytest.approx(grid[sigma_errors(X, y, grid).argmin()])
    assert best_sigma(1e6 * X, y) == pytest.approx(1e6 * best_sigma(X, y))


@pytest.mark.parametrize("labels", [["a", "b"], [9, 2], [True, False]])
@pytest.mark.parametrize("far", [100, 1e100])
def test_the_nearer_class_wins_far_away_and_comes_back_unchanged(labels, far):
    window = ParzenWindow().fit([[0], [1]], labels)
    assert window.predict([[-far], [far]]).tolist() == labels
    assert window.predict_proba([[far]]).max() > 0.99


def test_a_class_without_spread_and_a_class_of_one_row():
    window = ParzenWindow().fit([[0], [0], [5], [6], [20]], list("aabbc"))
    assert window.predict([[0], [5.5]]).tolist() == ["a", "b"]
    assert window.classes_.tolist() == ["a", "b", "c"]


def test_constant_and_nearly_constant_columns():
    X = 7 + 1e-12 * np.random.default_rng(0).normal(size=(30, 300))
    for rows in (X, np.ones((30, 2))):
        probabilities = ParzenWindow().fit(rows, np.arange(30) % 2).predict_proba(rows + 1)
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("home", [[0, 0, 9, 9], ["rent", "rent", "own", "own"]])
def test_tables_with_empty_cells_and_columns_in_another_order(home):
    X = pd.DataFrame({"age": [1, np.nan, 8, 9], "home": home})
    window = ParzenWindow().fit(X, list("aabb"))
    assert window.predict(X[["home", "age"]]).tolist() == list("aabb")
    with pytest.raises(ValueError, match="lack the column 'age'"):
        window.predict(X[["home"]])


def test_an_unseen_category_gives_no_certainty():
    window = ParzenWindow().fit(pd.DataFrame({"home": list("xxyy")}), list("aabb"))
    np.testing.assert_allclose(window.predict_proba(pd.DataFrame({"home": ["z"]})), 0.5)


@pytest.mark.parametrize("value", [np.inf, 1e300])
def test_unusable_numbers_are_named(value):
    with pytest.raises(ValueError, match="row 1, column 'size'"):
        ParzenWindow().fit(pd.DataFrame({"size": [0, value]}), ["a", "b"])


@pytest.mark.parametrize("seed", range(10))
def test_auc_equals_scikit_learns_with_ties(seed):
    rng = np.random.default_rng(seed)
    y, scores = rng.choice(list("abcd"), 80, p=[0.5, 0.2, 0.2, 0.1]), rng.integers(1, 4, (80, 4))
    scores = scores / scores.sum(axis=1, keepdims=True)
    expected = roc_auc_score(y, scores, multi_class="ovr", average="weighted")
    assert weighted_auc(y, scores, list("abcd")) == pytest.approx(expected)


def test_auc_with_classes_absent_on_either_side():
    assert weighted_auc(["a", "b"], [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]], list("abc")) == 1
    assert weighted_auc(["a", "z"], [[0.9, 0.1], [0.2, 0.8]], list("ab")) == 0.75
    with pytest.raises(ValueError, match="two classes"):
        weighted_auc(["a", "a"], np.eye(2), list("ab"))
