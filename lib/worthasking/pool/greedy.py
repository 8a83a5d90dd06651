"""Strategies that choose a batch as a whole.

Each is a generator: it yields the candidates' utilities, is sent the place of the one picked, and
yields the utilities that remain once that row is in the batch.
"""

from collections.abc import Generator

import numpy as np

from worthasking.features import Floats
from worthasking.pool.parzen import exponents
from worthasking.pool.strategies import PRIOR, Pool, risk

Utilities = Generator[Floats, int, None]


def typical_distance(X: Floats) -> float:
    """The median distance between different rows, from at most 200 of them. It needs no labels.

    >>> typical_distance(np.array([[0.0], [1.0], [3.0]]))
    2.0
    """
    sample = X[:: 1 + len(X) // 200]
    squares = -2 * exponents(sample, sample, 1)
    squares = squares[squares > 1e-9]
    return float(np.sqrt(np.median(squares))) if len(squares) else 1.0


def coverage(pool: Pool) -> Utilities:
    """How much nearer a candidate brings the pool to a labelled row, by a Gaussian kernel.

    The idea is MaxHerding's (Bae, Noh and Sutherland, 2024).

    >>> int(next(coverage(Pool(np.array([[0.0], [1.0], [2.0]]), np.full(3, -1)))).argmax())
    1
    """
    X, sigma = pool.X[pool.candidates], typical_distance(pool.X) / 4
    kernel = np.exp(exponents(X, X, sigma))
    covered = np.exp(exponents(pool.X[pool.labelled], X, sigma).max(axis=0, initial=-np.inf))
    while True:
        picked = yield np.maximum(kernel, covered).sum(axis=1).round(9)
        covered = np.maximum(covered, kernel[picked])


def greedy_risk(pool: Pool) -> Utilities:
    """`risk`, worked out again after each pick as if that row had the label predicted for it.

    >>> int(next(greedy_risk(Pool(np.array([[0.0], [0], [9]]), np.array([0, -1, -1])))).argmax())
    1
    """
    if pool.n_classes < 2:
        yield from coverage(pool)
    imagined = Pool(pool.X, pool.codes, pool.votes.sigma)
    while True:
        utilities = np.zeros(len(pool.X))
        utilities[imagined.candidates] = risk(imagined)
        row = pool.candidates[[(yield utilities[pool.candidates])]]
        imagined.add(row, imagined.votes.probabilities(PRIOR)[:, row].argmax(axis=0))


default = coverage
