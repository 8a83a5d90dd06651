import numpy as np
import pytest
from scipy.stats import binomtest

from worthasking.guarantee import lower_bound, safe_thresholds


@pytest.mark.parametrize(("n_right", "n_rows"), [(0, 5), (3, 10), (90, 100), (40, 40)])
def test_the_bound_is_scipys(n_right, n_rows):
    expected = binomtest(n_right, n_rows, alternative="greater").proportion_ci().low
    assert lower_bound(n_right, n_rows) == pytest.approx(expected)


# Confidences are uniform. Each case gives the chance of being right, and the true accuracy above t.
CASES = {
    "calibrated": (lambda c: 0.6 + 0.4 * c, lambda t: 0.8 + 0.2 * t),
    "just short everywhere": (lambda c: 0.899, lambda t: 0.899),
    "wrong when surest": (lambda c: 1 - 0.2 * c, lambda t: 0.9 - 0.1 * t),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("n_rows", [100, 2_000])
def test_false_promises_are_at_most_one_in_twenty(case, n_rows):
    chance, true_accuracy = CASES[case]
    rng, n_false = np.random.default_rng(0), 0
    for _ in range(2_000):
        confidence = rng.random(n_rows)
        safe = safe_thresholds(confidence, rng.random(n_rows) < chance(confidence), 0.9)
        n_false += any(true_accuracy(threshold) < 0.9 for threshold in safe)
    assert n_false / 2_000 <= 0.05


def test_many_rows_bring_it_near_the_lowest_true_threshold():
    rng = np.random.default_rng(0)
    confidence = rng.random(50_000)
    correct = rng.random(50_000) < CASES["calibrated"][0](confidence)
    assert 0.5 <= min(safe_thresholds(confidence, correct, 0.9)) <= 0.61


def test_too_few_rows_promise_nothing():
    assert safe_thresholds(np.ones(58), np.ones(58, bool), 0.95) == []
    assert safe_thresholds(np.ones(59), np.ones(59, bool), 0.95) == [1.0]
