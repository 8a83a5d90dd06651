"""Checking what a caller passes, and turning rows and labels into numbers."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from worthasking.features import ID_NAME, LARGEST, Features, Floats, as_frame

Ints = NDArray[np.intp]
UNLABELLED = -1
MAX_CLASSES = 1_000


def require_count(name: str, value: Any, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`.

    >>> require_count("batch_size", 0)
    Traceback (most recent call last):
    ValueError: batch_size should be a whole number of at least 1, not 0
    """
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} should be a whole number of at least {least}, not {value!r}")


def require_positive(name: str, value: Any) -> None:
    """Refuse anything but a finite number above 0.

    >>> require_positive("sigma", 0)
    Traceback (most recent call last):
    ValueError: sigma should be a number above 0, not 0
    """
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} should be a number above 0, not {value!r}")


def label_codes(y: Any, n_rows: int) -> tuple[Ints, Any]:
    """Each row's class as a number, `UNLABELLED` where it is missing or "", and the classes.

    >>> label_codes(["b", None, "a", ""], 4)
    (array([ 0, -1,  1, -1]), array(['b', 'a'], dtype=object))
    """
    labels = y if hasattr(y, "dtype") else np.array(y, dtype=object)
    if np.shape(labels) != (n_rows,):
        raise ValueError(f"y should hold one label for each of {n_rows} rows, not {np.shape(y)}")
    codes, classes = pd.factorize(labels)
    classes = np.asarray(classes)
    if classes.dtype.kind in "OU" and "" in (names := classes.tolist()):
        empty = names.index("")
        codes = np.where(codes == empty, UNLABELLED, codes - (codes > empty))
        classes = np.delete(classes, empty)
    is_measured = classes.dtype.kind == "f" and len(classes) > 20 and (classes % 1 != 0).any()
    if is_measured or len(classes) > MAX_CLASSES:
        raise ValueError(
            f"the label column {getattr(y, 'name', None) or 'y'!r} has {len(classes)} different "
            f"values: it should hold classes (at most {MAX_CLASSES}), not measurements or ids"
        )
    return codes, classes


def encoder(X: Any) -> Callable[..., Floats]:
    """Learn scales and categories from X. The result encodes a table, or some `rows` of it.

    >>> encoder([[0.0], [4.0]])([[0.0], [2.0], [4.0]], rows=[0, 1])
    array([[-1.],
           [ 0.]])
    """
    columns = getattr(X, "columns", None)
    features: list[Features] = []

    def encode_raw(table: Any, rows: Any = slice(None)) -> Floats:
        if not features:
            features.append(Features(dense=True).fit(X))
        return features[0].transform(as_frame(table).iloc[rows])

    # A table of nothing but finite floats needs only standardising, which is far quicker.
    if (values := _floats(X, columns)) is None:
        return encode_raw
    mean, spread = _moments(values)
    if not (np.abs(mean) + spread * np.sqrt(len(values)) < LARGEST).all():
        return encode_raw
    factor = 1 / np.where(spread > 1e-14 * np.abs(mean), spread, np.inf)

    def encode(table: Any, rows: Any = slice(None)) -> Floats:
        new = values if table is X else _floats(table, columns)
        if new is None or new.shape[1] != len(mean):
            return encode_raw(table, rows)
        if table is not X and not (np.abs(new) < LARGEST).all():
            return encode_raw(table, rows)
        return _standardised(new[rows], mean, factor)

    return encode


def _floats(X: Any, columns: Any) -> Floats | None:
    """X as an array, if it holds only floats under the expected names, of which none is an id."""
    if isinstance(X, pd.DataFrame):
        is_plain = X.columns.equals(columns) and all(kind == np.float64 for kind in X.dtypes)
        if not is_plain or any(ID_NAME.search(str(name)) for name in columns.tolist()):
            return None
        X = X.to_numpy()
    is_matrix = isinstance(X, np.ndarray) and X.ndim == 2 and X.size > 0
    return X if is_matrix and X.dtype in (np.float32, np.float64) else None


@njit(cache=True, nogil=True)
def _standardised(values: Floats, mean: Floats, factor: Floats) -> Floats:
    result = np.empty(values.shape)
    for row in range(len(values)):
        for column in range(len(mean)):
            result[row, column] = (values[row, column] - mean[column]) * factor[column]
    return result


@njit(cache=True, nogil=True)
def _moments(values: Floats) -> tuple[Floats, Floats]:
    """The mean and deviation of each column in one pass, measured from the first row."""
    n_rows, n_columns = values.shape
    first = values[0].astype(np.float64)
    total, squares = np.zeros(n_columns), np.zeros(n_columns)
    for row in range(n_rows):
        for column in range(n_columns):
            step = values[row, column] - first[column]
            total[column] += step
            squares[column] += step * step
    return first + total / n_rows, np.sqrt(np.abs(squares / n_rows - (total / n_rows) ** 2))
