"""Confidence intervals that the experiments share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def mean_interval(values: ArrayLike, level: float = 0.95) -> tuple[float, float, float]:
    """The mean of independent repeats, then the two ends of its Student interval.

    Pass differences within a seed or split to get a paired interval.

    >>> np.round(mean_interval([1, 2, 3]), 2).tolist()
    [2.0, -0.48, 4.48]
    """
    sample = np.asarray(values, dtype=float)
    mean, n = float(sample.mean()), len(sample)
    if n < 2:
        return mean, -np.inf, np.inf
    margin = float(stdtrit(n - 1, (1 + level) / 2) * sample.std(ddof=1) / np.sqrt(n))
    return mean, mean - margin, mean + margin
