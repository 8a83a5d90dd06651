"""Scoring a classifier by the second paper's measure: AUC, weighted by each class's share."""

from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from sklearn.base import clone

from worthasking.features import Floats
from worthasking.pool.inputs import Ints
from worthasking.pool.parzen import KernelSums

FEW = 20  # labels for each class, up to which a classifier may fail to learn


def class_scores(classifier: Any, X: Floats, codes: Ints, new: Floats, n_classes: int) -> Floats:
    """Learn X, and score `new` with a row for each class. A number stands for a Parzen window's σ.

    A classifier that cannot learn from so few labels gives every row the same score.

    >>> class_scores(1.0, np.array([[0.0], [2.0]]), np.array([0, 1]), np.array([[1.0]]), 3).T
    array([[0.5, 0.5, 0. ]])
    """
    if isinstance(classifier, float):
        return KernelSums(new, classifier, n_classes).add(X, codes).probabilities()
    scores, counts = np.zeros((n_classes, len(new))), np.unique_counts(codes).counts
    if len(counts) < 2:
        return scores
    try:
        model = clone(classifier).fit(X, codes)
        values = (getattr(model, "predict_proba", None) or model.decision_function)(new)
    except ValueError as error:
        # Such as five neighbours out of two, or five folds of a class with three rows.
        if len(X) > FEW * len(counts) or isinstance(error, TypeError):  # or a wrong parameter
            raise
        return scores
    scores[model.classes_] = [-values, values] if values.ndim == 1 else values.T
    return scores


def weighted_auc(y: Any, probabilities: Any, classes: Any) -> float:
    """Each class's AUC against the rest, weighted by its share: equation 1 of the paper.

    `probabilities` has a column for each of `classes`. Ties count a half, so a class of y that has
    no column scores 0.5. One that is absent from y has no weight.

    >>> weighted_auc(["a", "a", "b"], [[0.9, 0.1], [0.4, 0.6], [0.4, 0.6]], classes=["a", "b"])
    0.75
    """
    codes, present = pd.factorize(pd.Series(y))
    columns = pd.Index(classes).get_indexer(present)
    scores = np.asarray(probabilities, dtype=float).T[columns] * (columns >= 0)[:, None]
    return auc_of_codes(codes, scores)


def auc_of_codes(codes: Ints, scores: Floats) -> float:
    """`weighted_auc` for classes numbered from 0, with a row of `scores` for each class.

    >>> auc_of_codes(np.array([0, 1]), np.eye(2))
    1.0
    """
    counts = np.bincount(codes)
    if counts.max() == len(codes):
        raise ValueError("AUC needs at least two classes among the test rows")
    total = 0.0
    for code in np.flatnonzero(counts):
        count = counts[code]
        wins = _wins(np.sort(scores[code][codes == code]), np.sort(scores[code]))
        total += (wins - count * count / 2) / (len(codes) - count)  # less the wins within the class
    return float(total / len(codes))


@njit(cache=True, nogil=True)
def _wins(some: Floats, everyone: Floats) -> float:
    """The pairs in which one of `some` is above one of `everyone`. Both are sorted."""
    below = not_above = 0
    wins = 0.0
    for score in some:
        while below < len(everyone) and everyone[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(everyone) and everyone[not_above] <= score:
            not_above += 1
        wins += (below + not_above) / 2
    return wins
