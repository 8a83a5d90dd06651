"""Whether some methods differ over many data sets: Friedman's test, and two post hoc tests."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scikit_posthocs import posthoc_conover_friedman, posthoc_nemenyi_friedman
from scipy.stats import friedmanchisquare


class RankTests(NamedTuple):
    """Mean ranks (1 is best), the p-value of "all are equal", and p-values for each pair."""

    ranks: pd.Series
    friedman: float
    conover: pd.DataFrame  # with Holm's correction
    nemenyi: pd.DataFrame


def rank_tests(scores: pd.DataFrame) -> RankTests:
    """Compare three or more columns (methods) over the rows (data sets). Higher scores are better.

    >>> tests = rank_tests(pd.DataFrame({"a": [9, 8, 9], "b": [5, 9, 4], "c": [1, 2, 3]}))
    >>> tests.ranks.round(1).tolist(), round(tests.friedman, 3)
    ([1.3, 1.7, 3.0], 0.097)
    """
    with np.errstate(invalid="ignore", divide="ignore"):  # methods may tie on every data set
        return RankTests(
            scores.rank(axis=1, ascending=False).mean(),
            float(np.nan_to_num(friedmanchisquare(*scores.to_numpy().T).pvalue, nan=1)),
            posthoc_conover_friedman(scores, p_adjust="holm").fillna(1),
            posthoc_nemenyi_friedman(scores),
        )
