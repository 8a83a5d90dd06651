"""The Parzen window: each labelled row votes for its class, less and less with distance."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from worthasking.features import LARGEST, Features, Floats, numbers, require_columns
from worthasking.parallel import progress
from worthasking.pool.inputs import Ints, require_positive

BLOCK = 2**17  # kernel values held at a time: few enough to stay in the processor's cache
SIGMAS = 10 ** (np.arange(-30, 7) / 15)  # tried by cross-validation, in units of the rows' spread


def exponents(A: Floats, B: Floats, sigma: float) -> Floats:
    """The logarithm of the Gaussian kernel, -|a - b|² / 2σ², for each row of A and each of B.

    >>> exponents(np.array([[1.0]]), np.array([[2.0], [3.0]]), sigma=1)
    array([[-0.5, -2. ]])
    """
    scale = 1 / float(sigma) ** 2
    result = (A * scale) @ B.T
    result -= np.einsum("ij,ij->i", A, A)[:, None] * (scale / 2)
    result -= np.einsum("ij,ij->i", B, B) * (scale / 2)
    return result


class RoughExponents:
    """`exponents` between rows of X by one product in single precision, several times as fast.

    >>> RoughExponents(np.array([[1.0], [2.0], [3.0]]), sigma=1)([0], slice(1, 3))
    array([[-0.5, -2. ]], dtype=float32)
    """

    def __init__(self, X: Floats, sigma: float) -> None:
        self.scale = float(sigma) ** -2
        self.extended = np.empty((len(X), X.shape[1] + 2), np.float32)
        self.extended[:, :-2] = X
        self.extended[:, -2] = np.einsum("ij,ij->i", *[self.extended[:, :-2]] * 2) / -2
        self.extended[:, -1] = 1
        self.swapped = np.array([*range(X.shape[1]), -1, -2])

    def __call__(self, rows: Any, others: slice) -> Any:
        """[a, 1, -|a|²/2] · [b, -|b|²/2, 1] / σ², for each of `rows` and each of `others`."""
        return (self.extended[rows][:, self.swapped] * self.scale) @ self.extended[others].T


def blocks(n_rows: int, width: int) -> Any:
    """Slices that cut n_rows × width values into blocks, with a progress bar if there are many.

    >>> blocks(5, width=10)
    [slice(0, 13107, None)]
    """
    step = max(BLOCK // max(width, 1), 16)
    slices = [slice(start, start + step) for start in range(0, n_rows, step)]
    return progress(slices, "blocks of rows") if len(slices) > 100 else slices


class KernelSums:
    """The votes that the rows of X get for each class, kept up to date as labels arrive.

    The true sums are `sums * exp(shift)`, where a row's shift is its largest exponent. So they
    cannot underflow to 0 / 0, however far the row is from every label.

    >>> votes = KernelSums(np.array([[100.0]]), sigma=1, n_classes=2)
    >>> votes.add(np.array([[0.0], [1.0]]), np.array([0, 1])).probabilities().round(9).T
    array([[0., 1.]])
    """

    def __init__(self, X: Floats, sigma: float, n_classes: int) -> None:
        self.X, self.sigma = X, sigma
        self.own = np.einsum("ij,ij->i", X, X) / (2 * sigma**2)
        self.sums = np.zeros((n_classes, len(X)))
        self.largest = np.full(len(X), -np.inf)

    @property
    def shift(self) -> Floats:
        """Each row's largest exponent."""
        return self.largest - self.own

    def add(self, points: Floats, codes: Ints) -> Self:
        """Count the votes of newly labelled rows."""
        # A row's own term of |x - point|² is the same for every point. It is left out, because far
        # from the points it would drown the differences between them.
        scaled = points / self.sigma**2
        offsets = np.einsum("ij,ij->i", scaled, points)[:, None] / 2
        one_hot = (np.arange(len(self.sums))[:, None] == codes).astype(float)
        for rows in blocks(len(self.X), len(points)) if len(points) else []:
            kernel = scaled @ self.X[rows].T
            kernel -= offsets
            largest = np.maximum(self.largest[rows], kernel.max(axis=0))
            kernel -= largest
            self.sums[:, rows] *= np.exp(self.largest[rows] - largest)
            self.sums[:, rows] += np.dot(one_hot, np.exp(kernel, out=kernel))
            self.largest[rows] = largest
        return self

    def with_prior(self, prior: float) -> tuple[Floats, Floats]:
        """The sums and their shift, after adding `prior` to each true sum."""
        if prior == 0:
            return self.sums, self.shift
        shift = np.maximum(self.shift, np.log(prior))
        return self.sums * np.exp(self.shift - shift) + prior * np.exp(-shift), shift

    def probabilities(self, prior: float = 0) -> Floats:
        """Equation 2 of the paper, with a row for each class."""
        sums = self.with_prior(prior)[0] if prior else self.sums
        return sums / sums.sum(axis=0)


def sigma_errors(X: Any, y: Any, sigmas: Any) -> Floats:
    """The leave-one-out squared error of the probabilities, for each σ.

    At most 500 evenly spaced rows are left out in turn, and at most 5,000 vote.

    >>> sigma_errors([[0], [1], [5], [6]], list("aabb"), [0.5, 50]).round(2)
    array([0.  , 0.89])
    """
    voters = np.unique(np.linspace(0, len(y) - 1, min(len(y), 5_000)).astype(int))
    held = np.unique(np.linspace(0, len(voters) - 1, min(len(y), 500)).astype(int))
    points = np.asarray(X, dtype=float)[voters]
    points -= points.mean(axis=0)
    codes = pd.factorize(np.asarray(y)[voters])[0]
    one_hot = (codes[:, None] == np.arange(codes.max() + 1)).astype(np.float32)
    nearness = exponents(points[held], points, 1)
    nearness[np.arange(len(held)), held] = -np.inf
    nearness -= nearness.max(axis=1, keepdims=True)
    errors = []
    for sigma in sigmas:
        kernel = np.maximum(nearness * sigma**-2.0, -60, dtype=np.float32)
        sums = (np.exp(kernel, out=kernel) @ one_hot).astype(float)
        errors.append(((sums / sums.sum(axis=1, keepdims=True) - one_hot[held]) ** 2).sum())
    return np.array(errors) / len(held)


def best_sigma(X: Any, y: Any) -> float:
    """The σ with the least leave-one-out error; the widest, if several tie.

    >>> round(best_sigma([[0], [1], [2], [3], [4], [5]], list("aaabbb")), 1)
    0.4
    """
    spread = float(np.sqrt(np.var(np.asarray(X, dtype=float), axis=0).sum()))
    if len(y) < 2 or spread == 0:
        return 1.0
    sigmas = spread * SIGMAS[::-1]
    coarse = 3 * int(np.argmin(sigma_errors(X, y, sigmas[::3]).round(9)))
    near = sigmas[max(coarse - 2, 0) : coarse + 3]
    return float(near[np.argmin(sigma_errors(X, y, near).round(9))])


class ParzenWindow(ClassifierMixin, BaseEstimator):
    """A Parzen window classifier with a Gaussian kernel of width `sigma`.

    Without `sigma`, cross-validation chooses `sigma_`. Numbers are used as they are, with a
    column's mean for an empty cell. A DataFrame that holds anything else is encoded by `Features`.

    >>> ParzenWindow(sigma=1).fit([[0], [1]], ["a", "b"]).predict([[-3], [100]]).tolist()
    ['a', 'b']
    """

    def __init__(self, sigma: float | None = None) -> None:
        self.sigma = sigma

    def fit(self, X: Any, y: Any) -> Self:
        """Keep the labelled rows."""
        is_raw = isinstance(X, pd.DataFrame) and X.select_dtypes("number").shape != X.shape
        self.features_ = Features(dense=True).fit(X) if is_raw else None
        X = self.features_.transform(X) if self.features_ else X
        X, y = validate_data(self, X, y, dtype=float, ensure_all_finite=False)
        check_classification_targets(y)
        self.classes_, self.codes_ = np.unique(y, return_inverse=True)
        self.centre_ = np.ma.masked_invalid(self._checked(X)).mean(axis=0).filled(0)
        self.points_ = np.nan_to_num(X - self.centre_)
        self.sigma_ = best_sigma(self.points_, self.codes_) if self.sigma is None else self.sigma
        require_positive("sigma", self.sigma_)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`."""
        check_is_fitted(self)
        if self.features_:
            X = self.features_.transform(X)
        elif isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            require_columns(X.columns, self.feature_names_in_)
            X = X[self.feature_names_in_]
        X = validate_data(self, X, dtype=float, ensure_all_finite=False, reset=False)
        rows = np.nan_to_num(self._checked(X) - self.centre_)
        votes = KernelSums(rows, self.sigma_, len(self.classes_))
        return votes.add(self.points_, self.codes_).probabilities().T

    def predict(self, X: Any) -> Any:
        """The likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _checked(self, X: Floats) -> Floats:
        names = getattr(self, "feature_names_in_", range(X.shape[1]))
        for column in np.flatnonzero((np.abs(X) > LARGEST).any(axis=0)):
            numbers(pd.Series(X[:, column], name=names[column]))  # names the cell that is too large
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
