"""The second paper's three data sets, its random splits, and a small example to draw."""

from typing import Any

import numpy as np
import pandas as pd

from worthasking.paths import DATA

# The paper's sizes: (rows in the pool, test rows).
DATASETS = {"glass": (146, 68), "iris": (90, 60), "segment": (310, 2_000)}


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """The features and labels of one of `DATASETS`.

    >>> X, y = load("iris")
    >>> X.shape, y.nunique()
    ((150, 4), 3)
    """
    if name not in DATASETS:
        raise ValueError(f"name should be one of {', '.join(DATASETS)}, not {name!r}")
    table = pd.read_csv(DATA / f"{name}.csv")
    return table.iloc[:, :-1].astype(float).copy(), table.iloc[:, -1]


def split(X: Any, y: Any, n_pool: int, seed: int = 0) -> tuple[Any, Any, Any, Any]:
    """A random, unstratified split, as `X_pool, y_pool, X_test, y_test`.

    >>> [len(part) for part in split(*load("iris"), n_pool=90)]
    [90, 90, 60, 60]
    """
    if not 0 < n_pool < len(y):
        raise ValueError(f"n_pool should be between 1 and {len(y) - 1}, not {n_pool}")
    pool, test = np.split(np.random.default_rng(seed).permutation(len(y)), [n_pool])
    return X.take(pool, axis=0), y.take(pool), X.take(test, axis=0), y.take(test)


def example_calls(seed: int = 0) -> tuple[Any, Any]:
    """Made-up calls to a help line, in two standardised dimensions: two groups of each mood.

    >>> X, y = example_calls()
    >>> X.shape, y[[0, -1]].tolist()
    ((240, 2), ['calm', 'angry'])
    """
    groups = np.repeat(np.arange(4), [90, 50, 70, 30])
    centres = np.array([[-1.6, 0.0], [0.6, -3.2], [1.0, 0.8], [-4.4, -3.4]])
    X = centres[groups] + 0.75 * np.random.default_rng(seed).standard_normal((len(groups), 2))
    return (X - X.mean(axis=0)) / X.std(axis=0), np.where(groups < 2, "calm", "angry")
