"""From a raw table, with categories, dates, text and empty cells, to a matrix of numbers."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

Kind = Literal["number", "category", "date", "text", "id", "empty"]
Floats = NDArray[np.float64]

LARGEST = 1e150  # the square of a larger number overflows
MAX_CATEGORIES = 10_000  # the commonest get a column each
MAX_WORDS = 20_000
DENSE_WIDTH = 30  # what a wider column is reduced to, when a dense matrix is wanted
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|rownames?|unnamed: 0))$|[a-z]I[Dd]$")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")


def as_frame(X: Any) -> pd.DataFrame:
    """A DataFrame as it is, or an array with its columns numbered.

    >>> as_frame([[1, 2], [3, 4]]).shape
    (2, 2)
    """
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X, copy=False).infer_objects()
    if frame.columns.has_duplicates:
        raise ValueError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]!r}")
    return frame


def require_columns(present: Any, needed: Any) -> None:
    """Name the needed columns that new rows lack.

    >>> require_columns(["age"], ["age", "salary"])
    Traceback (most recent call last):
    ValueError: the new rows lack the column 'salary'
    """
    if missing := [name for name in needed if name not in present]:
        raise ValueError(f"the new rows lack the column {', '.join(map(repr, missing))}")


def numbers(column: pd.Series) -> Floats:
    """A column as floats, NaN where empty. A cell that is no usable number is named.

    >>> numbers(pd.Series([1, np.inf], name="age"))
    Traceback (most recent call last):
    ValueError: row 1, column 'age': inf is not a number between -1e+150 and 1e+150
    """
    numeric = column if types.is_numeric_dtype(column) else pd.to_numeric(column, errors="coerce")
    values = numeric.to_numpy(float, na_value=np.nan)
    unusable = np.abs(values) > LARGEST
    if numeric is not column:
        unusable |= np.isnan(values) & (column.notna() & (column != "")).to_numpy(bool)
    _refuse(column, unusable, f"a number between {-LARGEST} and {LARGEST}")
    return values


def _refuse(column: pd.Series, unusable: Any, expected: str) -> None:
    if unusable.any():
        at = int(np.argmax(unusable))
        where = f"row {column.index[at]}, column {column.name!r}"
        raise ValueError(f"{where}: {column.iloc[at]} is not {expected}")


def column_kinds(frame: pd.DataFrame) -> dict[Hashable, Kind]:
    """How a model should use each column. Those of kind "id" and "empty" are left out.

    >>> column_kinds(pd.DataFrame({"age": [30, None], "home": ["rent", "own"]}))
    {'age': 'number', 'home': 'category'}
    """
    kinds = {name: _kind(column) for name, column in frame.items()}
    if set(kinds.values()) <= {"id", "empty"}:  # numbers that are all there is are no row ids
        kinds |= {
            n: "number" for n, k in kinds.items() if k == "id" and frame[n].dtype.kind in "iu"
        }
    return kinds


def _kind(column: pd.Series) -> Kind:
    values = column.dropna()
    if values.empty:
        return "empty"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    content = types.infer_dtype(values)
    if content in ("datetime64", "datetime", "date"):
        return "date"
    is_named_id = bool(ID_NAME.search(str(column.name)))
    if content in ("integer", "floating", "mixed-integer-float", "decimal", "boolean"):
        may_be_id = content == "integer" or (is_named_id and (values % 1 == 0).all())
        if may_be_id and len(values) >= 10 and values.is_unique:
            counts_rows = values.is_monotonic_increasing or np.ptp(values) < 1.2 * len(values)
            return "id" if is_named_id or (counts_rows and len(values) >= 30) else "number"
        return "number"
    sample = values.iloc[:: 1 + len(values) // 5_000].astype(str)
    distinct = sample.unique().tolist()
    if all(ISO_DATE.fullmatch(value) for value in distinct if value) and any(distinct):
        return "date"
    words = np.mean([len(value.split()) for value in distinct])
    is_varied = len(distinct) > min(50, len(sample) / 2)
    if words >= 4 or (words >= 1.9 and is_varied):
        return "text"
    return "id" if len(sample) >= 30 and len(distinct) > 0.95 * len(sample) else "category"


class Features:
    """Learns the encoding of each column from some rows, and applies it to any others.

    Numbers are standardised, categories one-hot, dates split into parts, and text is TF-IDF. The
    matrix is sparse when text or many categories make it wide; `dense` reduces those by SVD.

    >>> table = pd.DataFrame({"age": [20, 40], "home": ["rent", "own"]})
    >>> Features().fit(table).transform(table)
    array([[-1.,  1.,  0.],
           [ 1.,  0.,  1.]])
    """

    def __init__(self, dense: bool = False) -> None:
        self.dense = dense

    def fit(self, X: Any) -> Self:
        """Learn the kinds, scales, categories and words."""
        frame = as_frame(X)
        self.kinds = column_kinds(frame)
        self.encoders: dict[Hashable, Any] = {}
        for name, kind in self.kinds.items():
            if kind in ENCODERS:
                encoder = ENCODERS[kind](frame[name])
                is_reduced = self.dense and (kind == "text" or encoder.width > DENSE_WIDTH)
                self.encoders[name] = _Reduced(encoder, frame[name]) if is_reduced else encoder
        return self

    def transform(self, X: Any) -> Any:
        """Encode rows whose columns may come in any order."""
        frame = as_frame(X)
        require_columns(frame.columns, self.encoders)
        parts = [encode(frame[name]) for name, encode in self.encoders.items()]
        if all(isinstance(part, np.ndarray) for part in parts):
            return np.concatenate([part.T for part in parts or [np.zeros((len(frame), 1))]]).T
        from scipy import sparse

        return sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")

    def has_new_category(self, matrix: Floats) -> NDArray[np.bool_]:
        """Which rows of a dense matrix hold a category that fitting did not see."""
        is_new, start = np.zeros(len(matrix), bool), 0
        for encoder in self.encoders.values():
            if isinstance(encoder, _Categories):
                is_new |= ~matrix[:, start : start + encoder.width].any(axis=1)
            start += encoder.width
        return is_new


class _Numbers:
    """Standardised, with the mean for an empty cell and a flag that says that it was empty."""

    def __init__(self, column: pd.Series) -> None:
        values = self.read(column)
        self.mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        self.scale = np.where(spread > 1e-14 * np.abs(self.mean), spread, np.inf)
        self.flags_empty = bool(np.isnan(values).any())
        self.width = values.shape[1] + self.flags_empty

    def read(self, column: pd.Series) -> Floats:
        return numbers(column)[:, None]

    def __call__(self, column: pd.Series) -> Floats:
        values = (self.read(column) - self.mean) / self.scale
        empty = np.isnan(values)
        values[empty] = 0
        return np.hstack([values, empty[:, :1]]) if self.flags_empty else values


class _Dates(_Numbers):
    """The moment itself, and its place in the year, the week and the day, by the local clock."""

    def read(self, column: pd.Series) -> Floats:
        dates = column
        if not types.is_datetime64_any_dtype(column):
            local = column.astype("str").str.replace(r"(Z|[+-]\d\d:\d\d)$", "", regex=True)
            dates = pd.to_datetime(local, format="ISO8601", errors="coerce")
            _refuse(column, dates.isna() & column.notna() & (column != ""), "a date")
        clock = dates.dt.tz_localize(None).dt
        days = (clock.as_unit("s") - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
        parts = [days, clock.month, clock.day_of_week, clock.hour]
        return np.column_stack([part.to_numpy(float, na_value=np.nan) for part in parts])


class _Categories:
    """One-hot. An empty cell is a category; one that was not seen is all zeros."""

    def __init__(self, column: pd.Series) -> None:
        codes, values = pd.factorize(column)
        values = [*values, None]  # code -1 is an empty cell
        commonest = Counter(codes.tolist()).most_common(MAX_CATEGORIES)
        self.places = {values[code]: place for place, (code, _) in enumerate(commonest)}
        self.width = len(self.places)

    def __call__(self, column: pd.Series) -> Any:
        codes, values = pd.factorize(column)
        places = np.array([self.places.get(value, -1) for value in [*values, None]])[codes]
        if self.width <= DENSE_WIDTH:
            return (np.arange(self.width)[:, None] == places).astype(float).T
        from scipy import sparse

        rows = np.flatnonzero(places >= 0)
        return sparse.csr_matrix(
            (np.ones(len(rows)), (rows, places[rows])), (len(codes), self.width)
        )


class _Words:
    """TF-IDF of the words."""

    def __init__(self, column: pd.Series) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.tfidf = TfidfVectorizer(
            token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, max_features=MAX_WORDS
        ).fit(self.read(column))
        self.width = len(self.tfidf.vocabulary_)

    def read(self, column: pd.Series) -> list[str]:
        return column.astype("str").fillna("").tolist()

    def __call__(self, column: pd.Series) -> Any:
        return self.tfidf.transform(self.read(column))


class _Reduced:
    """The main directions of a sparse encoding."""

    def __init__(self, encoder: Any, column: pd.Series) -> None:
        from sklearn.utils.extmath import randomized_svd

        sample = encoder(column.iloc[:: 1 + len(column) // 20_000])
        self.encoder = encoder
        self.directions = randomized_svd(sample, min(DENSE_WIDTH, *sample.shape), random_state=0)[
            2
        ].T
        self.width = self.directions.shape[1]

    def __call__(self, column: pd.Series) -> Floats:
        return self.encoder(column) @ self.directions


ENCODERS: dict[Kind, Any] = {
    "number": _Numbers,
    "date": _Dates,
    "category": _Categories,
    "text": _Words,
}
