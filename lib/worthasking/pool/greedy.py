"""Strategies that choose a batch as a whole.

Each is a generator: it yields the candidates' utilities, is sent the place of the one picked, and
yields the utilities that remain once that row is in the batch. None sees a σ or a class that the
labels bought so far do not give.
"""

from collections.abc import Generator
from typing import Any

import numpy as np

from worthasking.features import Floats
from worthasking.pool.inputs import Ints
from worthasking.pool.parzen import blocks, exponents
from worthasking.pool.strategies import PRIOR, Pool, risk

Utilities = Generator[Floats, int, None]

COVER_WIDTH, VOTE_WIDTH = 0.25, 0.2  # of the two kernels, in typical distances
STEERING, ENOUGH_LABELS = 6.5, 80  # the guide's full weight, and the labels that earn it
MAX_GUIDES = 1_000  # labels that the guide learns from; its work grows with their cube


def typical_distance(X: Floats) -> float:
    """The median distance between different rows, from at most 128 of them. It needs no labels.

    >>> typical_distance(np.array([[0.0], [1.0], [3.0]]))
    2.0
    """
    sample = X[:: 1 + len(X) // 128]
    squares = -2 * exponents(sample, sample, 1)
    squares = squares[squares > 1e-9]
    return float(np.sqrt(np.quantile(squares, 0.5, method="lower"))) if len(squares) else 1.0


def guide(X: Floats, known: Ints, one_hot: Floats) -> Floats:
    """A smooth guess at every row's class probabilities, from the labels of the rows `known`.

    It is kernel ridge regression, on columns stretched by how well each one parts the classes.

    >>> guide(np.array([[0.0], [1.0], [9.0]]), np.array([0, 2]), np.eye(2)).argmax(axis=1)
    array([0, 0, 1])
    """
    centred, counts = X[known] - X[known].mean(axis=0), one_hot.sum(axis=0)
    between = ((one_hot.T @ centred) ** 2 / np.maximum(counts, 1)[:, None]).sum(axis=0)
    X = X * np.sqrt((between + 1) / ((centred**2).sum(axis=0) + 5))
    kernel = np.exp(exponents(X, X[known], 1.2 * np.sqrt(X.var(axis=0).sum()) or 1))
    shares = counts / len(known)
    weights = np.linalg.solve(kernel[known] + 0.3 * np.eye(len(known)), one_hot - shares)
    sharpened = np.maximum(shares + kernel @ weights, 1e-3) ** 2
    return sharpened / sharpened.sum(axis=1, keepdims=True)


def guided_coverage(pool: Pool, steering: float = STEERING) -> Utilities:
    """Our default: how much nearer a candidate brings the pool to a label, plus how far its likely
    label moves a Parzen window towards the `guide`, which counts for more as labels accrue.

    >>> int(next(guided_coverage(Pool(np.array([[0.0], [1], [2]]), np.full(3, -1)))).argmax())
    1
    """
    n_free, n_labels = len(pool.candidates), len(pool.labelled)
    # The candidates come first. They and the guide's rows stand for the pool.
    order = np.concatenate([pool.candidates, np.random.default_rng(0).permutation(pool.labelled)])
    X = pool.X[order] - pool.X[order[:128]].mean(axis=0)
    n_rows = n_free + min(n_labels, MAX_GUIDES)
    kernels = _Kernels(X / typical_distance(pool.X), n_rows)
    one_hot = np.eye(pool.n_classes, dtype=np.float32)
    labels = one_hot[pool.codes[order[n_free:]]]
    covered = np.zeros(n_rows, np.float32)
    votes = np.zeros((n_rows, pool.n_classes), np.float32)
    for part in blocks(n_labels, n_rows):
        cover, vote = kernels(np.arange(n_free, len(X))[part])
        covered = np.maximum(covered, cover.max(axis=0))
        votes += vote.T @ labels[part]
    weight = 0.0
    if steering and pool.n_classes > 1 and n_labels:
        weight = steering * min(n_labels / ENOUGH_LABELS, 1, MAX_GUIDES / n_labels) ** 2
        guess = guide(X[:n_rows], np.arange(n_free, n_rows), labels[:MAX_GUIDES]).astype(np.float32)

    def gains(places: Ints) -> Floats:
        cover, vote = kernels(places, votes_too=weight > 0)
        gain = np.maximum(cover, covered, out=cover).sum(axis=1) - covered.sum()
        if weight:
            vote /= vote + total  # the candidate's share of the votes at each row
            moves = vote @ pull
            gain += weight * ((moves[:, :-1] * guess[places]).sum(axis=1) - moves[:, -1])
        return gain

    utilities, places = np.zeros(n_free), np.arange(n_free)
    stale = [places[part] for part in blocks(n_free, n_rows)]
    while True:
        if weight:
            total = votes.sum(axis=1)
            window = votes / total[:, None]
            pull = np.column_stack([guess - window, ((guess - window) * window).sum(axis=1)])
        # A pick seldom raises another row's gain, so after the first pick the leading rows alone
        # are worked out again, until one that is up to date stays in the lead.
        old = utilities.copy()
        while stale or old.max() >= utilities.max() > -np.inf:
            leading = stale.pop() if stale else np.argpartition(old, -min(24, n_free))[-24:]
            leading = leading[old[leading] > -np.inf]
            utilities[leading], old[leading] = gains(leading), -np.inf
        picked = yield utilities
        utilities[picked] = -np.inf
        cover, vote = kernels(np.array([picked]))
        covered = np.maximum(covered, cover[0])
        if weight:
            votes[:, guess[picked].argmax()] += vote[0]


class _Kernels:
    """From some rows to the first `n_rows`: a long-tailed kernel to cover, a Gaussian to vote."""

    def __init__(self, X: Floats, n_rows: int) -> None:
        # With two more columns, one product in single precision gives half the squared distances.
        half, ones = np.einsum("ij,ij->i", X, X) / 2, np.ones(len(X))
        self.left = np.column_stack([-X, half, ones]).astype(np.float32)
        self.right = np.column_stack([X, ones, half])[:n_rows].T.astype(np.float32, order="C")

    def __call__(self, rows: Ints, votes_too: bool = True) -> tuple[Any, Any]:
        halves, vote = np.abs(self.left[rows] @ self.right), None
        if votes_too:
            vote = halves * (-1 / VOTE_WIDTH**2)
            vote = np.exp(vote, out=vote)
            inside = np.flatnonzero(rows < vote.shape[1])
            vote[inside, rows[inside]] = 0  # a row does not vote for itself
            vote += 1e-18
        halves += COVER_WIDTH**2
        return np.divide(COVER_WIDTH**2, halves, out=halves), vote


def coverage(pool: Pool) -> Utilities:
    """The default without its guide, so it needs no labels. The idea of covering a pool greedily
    with a kernel is MaxHerding's (Bae, Noh and Sutherland, 2024).

    >>> int(next(coverage(Pool(np.array([[0.0], [1.0], [9.0]]), np.array([0, -1, -1])))).argmax())
    1
    """
    return guided_coverage(pool, steering=0)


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
