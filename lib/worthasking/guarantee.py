"""An accuracy that can be promised, from rows that the model has not seen."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

N_CANDIDATES = 20


def lower_bound(n_right: Any, n_rows: Any, risk: Any = 0.05) -> Any:
    """Clopper and Pearson's bound: the true accuracy is below it with at most this `risk`.

    >>> round(float(lower_bound(59, 59)), 3)
    0.95
    """
    return np.nan_to_num(betaincinv(n_right, np.subtract(n_rows, n_right) + 1, risk))


def safe_thresholds(
    confidence: ArrayLike, correct: ArrayLike, accuracy: float, risk: float = 0.05
) -> list[float]:
    """Thresholds that all give `accuracy` or more on the rows decided alone, except with `risk`.

    The candidates accept 5%, 10%, ... of the rows and are tested in that order, each with its part
    of the risk. One that passes hands its part on to the next (Wiens's fallback procedure).

    >>> safe_thresholds([0.9] * 100 + [0.6] * 100, [True] * 150 + [False] * 50, 0.9)
    [0.9]
    """
    order = np.argsort(-np.asarray(confidence), kind="stable")
    ranked, n_right = np.asarray(confidence)[order], np.asarray(correct)[order].cumsum()
    places = np.ceil(np.linspace(0, len(ranked), N_CANDIDATES + 1)[1:]).astype(int) - 1
    sizes = np.unique(np.searchsorted(-ranked, -ranked[places], side="right"))  # with their ties
    # Waste no risk on a candidate that has too few rows to pass even if all of them are right.
    sizes = sizes[lower_bound(sizes, sizes, risk / np.arange(len(sizes), 0, -1)) >= accuracy]
    safe, n_parts = [], 1
    for size in sizes:
        if lower_bound(n_right[size - 1], size, risk * n_parts / len(sizes)) >= accuracy:
            safe.append(float(ranked[size - 1]))
            n_parts += 1
        else:
            n_parts = 1
    return safe
