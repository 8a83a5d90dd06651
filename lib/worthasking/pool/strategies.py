"""What a strategy may see, and the paper's strategies: each gives every candidate a utility."""

import numpy as np
from numba import njit

from worthasking.features import Floats
from worthasking.pool.inputs import UNLABELLED, Ints, require_positive
from worthasking.pool.parzen import KernelSums, RoughExponents, best_sigma, blocks, exponents

PAPER_STRATEGIES = ("random", "uncertainty", "risk_as_printed", "risk")
PRIOR = 1e-3


class Pool:
    """Standardised rows `X`, and the labels bought so far: `codes` from 0, or -1 for none.

    `labelled` and `candidates` are row positions. Without `sigma`, the labels bought choose it.

    >>> pool = Pool(np.array([[0.0], [1.0], [2.0]]), np.array([0, -1, 1]), sigma=1)
    >>> pool.candidates, pool.probabilities()
    (array([1]), array([[0.5, 0.5]]))
    """

    def __init__(
        self, X: Floats, codes: Ints, sigma: float | None = None, n_classes: int = 0
    ) -> None:
        if sigma is not None:
            require_positive("sigma", sigma)
        self.X, self.codes, self.sigma = X, codes.copy(), sigma
        self.n_classes = max(n_classes, int(codes.max(initial=-1)) + 1)
        self.labelled = np.flatnonzero(codes != UNLABELLED)
        self.candidates = np.flatnonzero(codes == UNLABELLED)
        self._votes: KernelSums | None = None

    @property
    def votes(self) -> KernelSums:
        """The Parzen window's sums at every row."""
        if self._votes is None:
            points, codes = self.X[self.labelled], self.codes[self.labelled]
            sigma = best_sigma(points, codes) if self.sigma is None else self.sigma
            self._votes = KernelSums(self.X, sigma, self.n_classes).add(points, codes)
        return self._votes

    def probabilities(self, prior: float = 0) -> Floats:
        """The Parzen window's probabilities: a row for each candidate, a column for each class."""
        return self.votes.probabilities(prior).take(self.candidates, axis=1).T

    def add(self, rows: Ints, codes: Ints) -> None:
        """Take in the labels of some candidates."""
        self.codes[rows] = codes
        self.labelled = np.flatnonzero(self.codes != UNLABELLED)
        self.candidates = np.flatnonzero(self.codes == UNLABELLED)
        if self._votes and self.sigma and codes.max(initial=-1) < self.n_classes:
            self._votes.add(self.X[rows], codes)
        else:
            self._votes, self.n_classes = None, max(self.n_classes, int(codes.max(initial=-1)) + 1)


def random(pool: Pool) -> Floats:
    """The same utility for all, which leaves the choice to the random tie-break.

    >>> random(Pool(np.zeros((2, 1)), np.array([-1, -1])))
    array([0., 0.])
    """
    return np.zeros(len(pool.candidates))


def uncertainty(pool: Pool) -> Floats:
    """One over the probability of the likeliest class.

    >>> uncertainty(Pool(np.array([[0.0], [1.0], [2.0]]), np.array([0, -1, 1]), sigma=1))
    array([2.])
    """
    if not len(pool.labelled):
        return random(pool)
    if len(pool.candidates) < 1_000:
        return 1 / pool.probabilities().max(axis=1)
    # In a large pool, single precision finds the leading rows, which are then worked out in full.
    points, codes = pool.X[pool.labelled], pool.codes[pool.labelled]
    sigma = best_sigma(points, codes) if pool.sigma is None else pool.sigma
    rough, sums = RoughExponents(pool.X, sigma), np.zeros((pool.n_classes, len(pool.X)), np.float32)
    with np.errstate(all="ignore"):
        for code in np.unique(codes):
            voters = pool.labelled[codes == code]
            for part in blocks(len(pool.X), len(voters)):
                kernel = rough(voters, part)
                sums[code, part] = np.exp(kernel, out=kernel).sum(axis=0)
        top = sums.max(axis=0)
        utilities = (sums.sum(axis=0) / top)[pool.candidates].astype(float)
    utilities[~((top > 1e-30) & (top < np.inf))[pool.candidates]] = 0  # too far to tell
    again = np.flatnonzero((utilities == 0) | (utilities >= np.partition(utilities, -100)[-100]))
    exact = KernelSums(pool.X[pool.candidates[again]], sigma, pool.n_classes).add(points, codes)
    utilities[again] = 1 / exact.probabilities().max(axis=0)
    return utilities


def risk(pool: Pool, prior: float = PRIOR) -> Floats:
    """Minus the error rate over the whole pool that the window expects after a candidate's label.

    `prior` is added to each class's votes, so that a row far from every label counts as unknown.

    >>> risk(Pool(np.array([[0.0], [1.0], [9.0]]), np.array([0, -1, -1]), 1, 2)).round(2)
    array([-0.17, -0.  ])
    """
    if not len(pool.labelled):
        return random(pool)
    return -_expected_errors(pool, slice(None), prior) / len(pool.X)


def risk_as_printed(pool: Pool) -> Floats:
    """As `risk`, but over the labelled rows and the candidate only, and with no prior.

    >>> risk_as_printed(Pool(np.array([[0.0], [1.0], [2.0]]), np.array([0, -1, 1]), 1)).round(2)
    array([-0.26])
    """
    if not len(pool.labelled):
        return random(pool)
    votes, probabilities = pool.votes, pool.probabilities().T
    sums = (votes.sums * np.exp(votes.shift))[:, pool.candidates]
    total = sums.sum(axis=0)
    own = np.minimum(total - sums.max(axis=0) + 1, total - sums) / (total + 1)
    errors = _expected_errors(pool, pool.labelled, 0) + (probabilities * own).sum(axis=0)
    return -errors / (len(pool.labelled) + 1)


def _expected_errors(pool: Pool, rows: Ints | slice, prior: float) -> Floats:
    """The errors expected on `rows` after each candidate's label. Nothing needs refitting: a label
    adds one kernel value to one class's sum at each row."""
    sums, shift = pool.votes.with_prior(prior)
    sums, shift, X = np.ascontiguousarray(sums[:, rows]), shift[rows], pool.X[rows]
    total = sums.sum(axis=0)
    against = total - sums  # the votes against each class
    least = against.min(axis=0)
    probabilities = np.ascontiguousarray(pool.probabilities(prior))
    errors = np.empty(len(pool.candidates))
    for part in blocks(len(errors), len(X)):
        kernel = exponents(pool.X[pool.candidates[part]], X, pool.votes.sigma)
        kernel -= shift
        np.exp(np.clip(kernel, -300, 300, out=kernel), out=kernel)
        errors[part] = _sum_errors(kernel, against, least, total, probabilities[part])
    return errors


@njit(cache=True, nogil=True, fastmath={"reassoc", "nnan", "nsz"}, error_model="numpy")
def _sum_errors(
    kernel: Floats, against: Floats, least: Floats, total: Floats, probabilities: Floats
) -> Floats:
    errors, share = np.zeros(len(kernel)), np.empty(len(total))
    for candidate in range(len(kernel)):
        added = kernel[candidate]
        for row in range(len(total)):
            share[row] = 1 / (total[row] + added[row])
        for label in range(len(against)):
            error = 0.0
            for row in range(len(total)):  # either this label wins the row, or the old winner does
                error += min(against[label, row], least[row] + added[row]) * share[row]
            errors[candidate] += probabilities[candidate, label] * error
    return errors
