"""Simulated labelling: buy batches from a pool whose labels we know, and score each step."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from worthasking.features import Floats, as_frame
from worthasking.pool.auc import auc_of_codes, class_scores
from worthasking.pool.batches import STRATEGIES, Picker, Strategy
from worthasking.pool.inputs import (
    UNLABELLED,
    Ints,
    encoder,
    label_codes,
    require_count,
    require_positive,
)
from worthasking.pool.parzen import KernelSums, best_sigma
from worthasking.pool.planning import PurchasePlan, stopping_advice
from worthasking.pool.strategies import PAPER_STRATEGIES, Pool


def learning_curve(
    X_pool: Any,
    y_pool: Any,
    X_test: Any,
    y_test: Any,
    strategy: str | Strategy = "default",
    batch_size: int | PurchasePlan = 8,
    seed: int = 0,
    *,
    classifier: Any = None,
    sigma: float | None = None,
    n_start: int = 2,
    max_labels: int | None = None,
    n_candidates: int | None = None,
) -> pd.DataFrame:
    """The test AUC after `n_start` random labels, and after each batch that `strategy` buys.

    A row of the result has `n_labels`, `auc`, `n_rounds`, the positions just `bought`, and the
    `full_auc` that the whole pool gives. The scorer is a Parzen window, whose `sigma` the whole
    pool chooses, or else any scikit-learn `classifier`, which is given encoded rows. The paper's
    strategies and your own functions select with that σ too; our strategies never see it.

    >>> from worthasking.datasets import load, split
    >>> curve = learning_curve(*split(*load("iris"), 90), "risk", batch_size=8, max_labels=20)
    >>> curve.n_labels.tolist()
    [2, 10, 18, 20]
    """
    picker = Picker(strategy, n_candidates, seed)
    if not isinstance(batch_size, PurchasePlan):
        require_count("batch_size", batch_size)
    require_count("n_start", n_start, least=0)
    require_count("max_labels", len(X_pool) if max_labels is None else max_labels)
    codes, classes = label_codes(y_pool, len(X_pool))
    test_codes, test_classes = label_codes(y_test, len(X_test))
    if UNLABELLED in codes or UNLABELLED in test_codes or not len(test_codes):
        raise ValueError("a learning curve needs test rows, and a label for every row")
    every_class = pd.Index(classes).append(pd.Index(test_classes)).unique()
    test_codes = every_class.get_indexer(test_classes)[test_codes]
    encode = encoder(X_pool)
    X, X_test = encode(X_pool), encode(X_test)
    _warn_of_copies(X_pool, X, codes)
    sigma = best_sigma(X, codes) if sigma is None else sigma
    require_positive("sigma", sigma)

    blind = [STRATEGIES[name] for name in STRATEGIES if name not in PAPER_STRATEGIES]
    told = (None, 0) if picker.utilities in blind else (sigma, len(classes))
    pool = Pool(X, np.full(len(X), UNLABELLED), *told)
    limit = min(len(X), max_labels or len(X))
    batches = [np.random.default_rng([seed, 0]).permutation(len(X))[: min(n_start, limit)]]

    def pool_of(rows: Any) -> Pool:
        return pool if isinstance(rows, slice) else Pool(X[rows], pool.codes[rows], *told)

    while len(pool.labelled) + len(batches[-1]) < limit:
        pool.add(batches[-1], codes[batches[-1]])
        size = batch_size
        if isinstance(size, PurchasePlan):
            size = size.batch_size(X, _bought(codes, pool.labelled))
        batches.append(picker.batch(pool_of, pool.codes, min(size, limit - len(pool.labelled))))

    bought = np.concatenate(batches)
    rest = np.setdiff1d(np.arange(len(X)), bought)
    score = _scorer(X, codes, X_test, test_codes, classifier, sigma)
    aucs = [score(rows) for rows in batches]
    return pd.DataFrame(
        {
            "n_labels": np.cumsum([len(rows) for rows in batches]),
            "auc": aucs,
            "n_rounds": np.arange(len(batches)),
            "bought": [tuple(rows.tolist()) for rows in batches],
            "full_auc": score(rest) if len(rest) else aucs[-1],
        }
    )


def _warn_of_copies(table: Any, X: Floats, codes: Ints) -> None:
    """Name any column that is the label in other words."""
    first = np.unique(codes, return_index=True)[1]
    follows_label = (X[first][codes] == X).all(axis=0) & (np.ptp(X[first], axis=0) > 0)
    if len(X) >= 10 * len(first) and follows_label.any():
        for name, column in as_frame(table).items():
            if np.array_equal(pd.factorize(column)[0], codes):
                message = f"column {name!r} is a copy of the label, so these scores are too good"
                warnings.warn(message, stacklevel=3)


def _scorer(
    X: Floats, codes: Ints, X_test: Floats, test_codes: Ints, classifier: Any, sigma: float
) -> Callable[[Ints], float]:
    """A function that learns some more rows, and returns the test AUC."""
    n_classes = max(codes.max(), test_codes.max()) + 1
    votes = KernelSums(X_test, sigma, n_classes)
    is_learnt = np.zeros(len(X), dtype=bool)

    def score(rows: Ints) -> float:
        is_learnt[rows] = True
        if classifier is None and is_learnt.any():
            scores = votes.add(X[rows], codes[rows]).probabilities()
        else:
            scores = class_scores(classifier, X[is_learnt], codes[is_learnt], X_test, n_classes)
        return auc_of_codes(test_codes, scores)

    return score


def _bought(codes: Ints, rows: Any) -> Floats:
    labels = np.full(len(codes), np.nan)
    labels[rows] = codes[rows]
    return labels


def stopping_point(X_pool: Any, y_pool: Any, curve: pd.DataFrame, **options: Any) -> pd.Series:
    """The row of a learning curve at which `stopping_advice`, given `options`, first says stop.

    It is the last row if the advice never comes. The field `stopped` tells the two apart.

    >>> from worthasking.datasets import load, split
    >>> parts = split(*load("iris"), 90)
    >>> bool(stopping_point(*parts[:2], learning_curve(*parts)).n_labels < 90)
    True
    """
    X, codes = encoder(X_pool)(X_pool), label_codes(y_pool, len(X_pool))[0]
    rows: list[int] = []
    for _, point in curve.iterrows():
        rows += point.bought
        if stopped := stopping_advice(X, _bought(codes, rows), **options).stop:
            break
    return pd.Series({**point, "stopped": stopped})
