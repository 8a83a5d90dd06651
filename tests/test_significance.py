import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from worthasking.significance import rank_tests


def test_friedman_follows_the_textbook_formula_and_higher_is_better():
    scores = pd.DataFrame(
        np.random.default_rng(0).normal([0, 0, 0, 3], 1, (20, 4)), columns=[*"abcd"]
    )
    tests = rank_tests(scores)
    statistic = 12 * 20 / (4 * 5) * ((tests.ranks - 2.5) ** 2).sum()
    assert tests.friedman == pytest.approx(chi2.sf(statistic, 3))
    assert tests.ranks.idxmin() == "d"
    for p_values in (tests.conover, tests.nemenyi):
        assert p_values["a"]["d"] < 0.05 < p_values["a"]["b"]


@pytest.mark.filterwarnings("error")
def test_methods_that_always_tie_do_not_differ():
    tests = rank_tests(pd.DataFrame(np.ones((5, 3)), columns=[*"abc"]))
    assert tests.friedman == 1
    assert (tests.conover > 0.99).all(axis=None) and (tests.nemenyi > 0.05).all(axis=None)
