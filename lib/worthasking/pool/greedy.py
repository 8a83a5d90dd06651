"""Strategies that choose a batch as a whole.

Each is a generator: it yields the candidates' utilities, is sent the place of the one picked, and
yields the utilities that remain once that row is in the batch. None sees a σ or a class that the
labels bought so far do not give.
"""

from collections.abc import Generator
from typing import Any

import numpy as np
from numba import njit
from scipy.spatial.distance import pdist

from worthasking.features import Floats
from worthasking.pool.inputs import Ints
from worthasking.pool.parzen import RoughExponents, blocks, exponents
from worthasking.pool.strategies import PRIOR, Pool, risk

Utilities = Generator[Floats, int, None]

VOTE_WIDTH = 0.2  # the σ of the window that selection imagines, in typical distances
WIDTH_RATIO = VOTE_WIDTH / 0.25  # over the width of the kernel that covers
STEERING, ENOUGH_LABELS = 12, 60  # the guide's full weight, and the labels that earn it
MANY_DIMENSIONS = 10  # from here on, only a row's direction from the centre counts
RISK_WIDTH = 0.12  # greedy risk's σ: cross-validation on a few labels is too unsteady
MAX_GUIDES = 1_000  # labels that the guide learns from; its work grows with their cube


def typical_distance(X: Floats) -> float:
    """The median distance between different rows, from at most 128 of them. It needs no labels.

    >>> typical_distance(np.array([[0.0], [1.0], [3.0]]))
    2.0
    """
    distances = pdist(X[:: 1 + len(X) // 128])
    distances = np.sort(distances[distances > 0])
    return float(distances[len(distances) // 2]) if len(distances) else 1.0


def without_hubs(X: Floats) -> Floats:
    """The rows, moved towards one distance from their centre as far as they have many dimensions.

    There, the most central rows are the nearest neighbours of almost all others. They would seem
    to cover the pool best, and a rare class on its rim would never be bought.

    >>> rows = without_hubs(np.random.default_rng(0).normal(size=(50, 30)))
    >>> float(np.linalg.norm(rows, axis=1).std().round(6))
    0.0
    """
    X = X - X.mean(axis=0)
    sample, squares = X[:: 1 + len(X) // 128], np.einsum("ij,ij->i", X, X) + 1e-18
    # Dimensions are counted as the eigenvalues' squared sum over their sum of squares.
    products = sample @ sample.T
    dimensions = np.trace(products) ** 2 / (np.vdot(products, products) or 1)
    return X / squares[:, None] ** (0.5 * min(dimensions / MANY_DIMENSIONS, 1) ** 2)


def guide(X: Floats, known: Ints, one_hot: Floats) -> Floats:
    """A smooth guess at every row's class probabilities, from the labels of the rows `known`.

    It is kernel ridge regression, on columns stretched by how well each one parts the classes.
    All classes are then made equally likely: AUC needs the rare ones as much as the common ones.

    >>> guide(np.array([[0.0], [1.0], [9.0]]), np.array([0, 2]), np.eye(2)).argmax(axis=1)
    array([0, 0, 1])
    """
    centred, counts = X[known] - X[known].mean(axis=0), one_hot.sum(axis=0)
    between = ((one_hot.T @ centred) ** 2 / np.maximum(counts, 1)[:, None]).sum(axis=0)
    X = X * np.sqrt((between + 1) / ((centred**2).sum(axis=0) + 5))
    kernel = np.exp(exponents(X, X[known], 1.2 * np.sqrt(X.var(axis=0).sum()) or 1))
    shares = counts / len(known)
    weights = np.linalg.solve(kernel[known] + 0.3 * np.eye(len(known)), one_hot - shares)
    sharpened = np.maximum(shares + kernel @ weights, 1e-3) ** 2 / shares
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
    n_rows = n_free + min(n_labels, MAX_GUIDES)
    X = _centred(pool.X[order])
    even = _centred(without_hubs(X))
    rough = RoughExponents((even / typical_distance(even)).clip(-100, 100), VOTE_WIDTH)

    def kernels(rows: Ints) -> tuple[Any, Any]:
        powers = rough(rows, slice(n_rows))
        return powers, _without_own(np.exp(powers), rows)

    codes = pool.codes[order[n_free:]]
    labels = (codes[:, None] == np.unique(codes)).astype(np.float32)
    nearest = np.full(n_rows, -np.inf, np.float32)  # the exponent of each row's nearest label
    votes = 1e-18 * labels.sum(axis=0)[:, None] * np.ones(n_rows, np.float32)  # never 0 / 0
    for part in blocks(n_labels, n_rows):
        powers, vote = kernels(np.arange(n_free, len(X))[part])
        nearest = np.maximum(nearest, powers.max(axis=0))
        votes += labels[part].T @ vote
    weight = steering * min(n_labels / ENOUGH_LABELS, 1, MAX_GUIDES / max(n_labels, 1)) ** 2
    if is_guided := weight > 0 and labels.shape[1] > 1:
        guess = guide(X[:n_rows], np.arange(n_free, n_rows), labels[:MAX_GUIDES])
        wanted = np.ascontiguousarray(guess.T, dtype=np.float32)

    def gains(places: Ints) -> Floats:
        powers, vote = kernels(places)
        gain = _cover_and_share(powers, vote, covered, total)
        if not is_guided:
            return gain
        # At each row the window moves by the candidate's share of the votes, from its present
        # probabilities to the candidate's. That helps as far as it points towards the guide's.
        moves = vote @ pull.T
        return gain + weight * (np.vecdot(moves[:, :-1], guess[places]) - moves[:, -1])

    utilities = np.full(n_free, np.inf)
    while True:
        covered, total = _cover(nearest), votes.sum(axis=0) + 1e-18
        if is_guided:
            window = votes / total
            pull = np.vstack([wanted - window, ((wanted - window) * window).sum(axis=0)])
        # A pick seldom raises another row's gain. So only the leading rows are worked out again,
        # until one that is up to date keeps the lead.
        best, queue = -np.inf, np.argsort(-utilities)
        for part in blocks(n_free, n_rows * (1 if utilities[queue[0]] == np.inf else 8)):
            places = queue[part][utilities[queue[part]] > best]
            if not len(places):
                break
            utilities[places] = gains(places)
            best = max(best, utilities[places].max())
        picked = yield utilities
        utilities[picked] = -np.inf
        powers, vote = kernels(np.array([picked]))
        nearest = np.maximum(nearest, powers[0])
        if is_guided:
            votes[guess[picked].argmax()] += vote[0]


def _centred(X: Floats) -> Floats:
    """Around the median, so that no outlier costs the other rows their precision."""
    sample = np.sort(X[:: 1 + len(X) // 32], axis=0)
    return X - sample[len(sample) // 2]


@njit(cache=True, nogil=True)
def _without_own(vote: Any, rows: Ints) -> Any:
    """A row does not vote for itself, since the rows to be predicted one day will be new."""
    for place, row in enumerate(rows):
        if row < vote.shape[1]:
            vote[place, row] = 0
    return vote


@njit(cache=True, nogil=True, error_model="numpy")
def _cover(power: Any) -> Any:
    """Cauchy's kernel from the Gaussian's exponent. Its long tail lets far rows count too."""
    return np.float32(1) / (np.float32(1) + np.abs(power) * np.float32(WIDTH_RATIO**2))


@njit(cache=True, nogil=True, fastmath={"reassoc", "nnan", "nsz"}, error_model="numpy")
def _cover_and_share(powers: Any, vote: Any, covered: Any, total: Any) -> Floats:
    """Each candidate's gain in cover. Its votes are turned into shares, in place."""
    gains = np.empty(len(powers))
    for candidate in range(len(powers)):
        gain = np.float32(0)
        for row in range(len(covered)):
            gain += max(_cover(powers[candidate, row]) - covered[row], np.float32(0))
        for row in range(len(covered)):
            vote[candidate, row] /= vote[candidate, row] + total[row]
        gains[candidate] = gain
    return gains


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
    codes = np.unique_inverse(pool.codes).inverse_indices - 1  # of the classes met so far
    imagined = Pool(pool.X, codes, RISK_WIDTH * typical_distance(pool.X))
    if imagined.n_classes < 2:
        yield from coverage(pool)
    while True:
        utilities = np.zeros(len(pool.X))
        utilities[imagined.candidates] = risk(imagined)
        row = pool.candidates[[(yield utilities[pool.candidates])]]
        imagined.add(row, imagined.votes.probabilities(PRIOR)[:, row].argmax(axis=0))
