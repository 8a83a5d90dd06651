"""What the interactive classifier needs from a learner, and that for any of river's."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from worthasking.features import LARGEST, Floats, numbers

Values = tuple[Any, ...]  # one row's cells, in the order of the columns
Source = Callable[[int, int], Any]  # from a start and a stop to those rows of a table, encoded
Confidence = Callable[[Floats], float]


class Learner(ABC):
    """A model that encodes rows in its own way, and knows each class by its place in `classes`."""

    def begin(
        self, frame: pd.DataFrame, classes: list[Hashable], confidence: Confidence | None
    ) -> None:
        """Take note of the columns. The classifier adds to `classes` as answers name new ones."""
        self.columns, self.classes, self.confidence = list(frame.columns), classes, confidence
        self.dtypes = frame.dtypes.tolist()

    @abstractmethod
    def forget(self) -> None:
        """Become a model that has learnt nothing."""

    @abstractmethod
    def source(self, frame: pd.DataFrame) -> Source:
        """Check a table, and give access to its rows."""

    @abstractmethod
    def encode(self, values: Values) -> Any:
        """One row, in the form in which a source gives several."""

    @abstractmethod
    def probabilities(self, rows: Any, i: int) -> Floats:
        """The probability of each class for row `i`; all zero if nothing is known."""

    @abstractmethod
    def learn(self, rows: Any, i: int, label: int) -> None:
        """Learn from row `i`."""

    def frame(self, rows: list[Values]) -> pd.DataFrame:
        """Rows as a table, with the declared categories and with numeric columns kept numeric."""
        columns = zip(*rows, strict=True) if rows else [()] * len(self.columns)
        typed = map(_column, self.columns, self.dtypes, columns)
        return pd.DataFrame(dict(zip(self.columns, typed, strict=True)), copy=False)

    def judge(self, rows: Any, log: Any, start: int, stop: int) -> int:
        """Log the predicted class and the confidence of a row or more. Returns where it stopped."""
        log["prediction"][start], log["confidence"][start] = self.verdict(
            self.probabilities(rows, start)
        )
        return start + 1

    def verdict(self, probabilities: Floats) -> tuple[int, float]:
        """The most probable class, and the confidence in it."""
        if not probabilities.sum() > 0:
            return min(0, len(probabilities) - 1), 0.0  # -1 while there is no class at all
        best = int(probabilities.argmax())
        confidence = self.confidence(probabilities) if self.confidence else probabilities[best]
        if not np.isfinite(confidence):
            raise ValueError(f"the confidence measure gave {confidence} for {probabilities}")
        return best, float(confidence)


def is_missing(value: Any) -> bool:
    """Whether a cell is empty: a quick `pandas.isna` for one value.

    >>> [is_missing(value) for value in (None, np.nan, pd.NA, pd.NaT, 0, "NA")]
    [True, True, True, True, False, False]
    """
    return value is None or value is pd.NA or bool(value != value)


def _column(name: Hashable, dtype: Any, cells: Values) -> Any:
    if isinstance(dtype, pd.CategoricalDtype):
        known = dtype.categories
        if new := [c for c in dict.fromkeys(cells) if not (is_missing(c) or c in known)]:
            dtype = pd.CategoricalDtype([*known, *new], dtype.ordered)
        codes = {c: -1 if is_missing(c) else dtype.categories.get_loc(c) for c in set(cells)}
        return pd.Categorical.from_codes([codes[c] for c in cells], dtype=dtype, validate=False)
    if dtype.kind not in "iuf":
        return list(cells)
    values = np.array(cells)
    return values if values.dtype.kind in "iuf" else numbers(pd.Series(list(cells), name=name))


def check_sizes(columns: list[Hashable], values: Values) -> None:
    """Refuse an infinite or huge number before it is kept."""
    for name, value in zip(columns, values, strict=True):
        if isinstance(value, float | np.floating) and abs(float(value)) > LARGEST:
            numbers(pd.Series([value], name=name))


class RiverLearner(Learner):
    """Any river classifier or pipeline. As usual in river, an empty cell is left out of the row."""

    def __init__(self, model: Any) -> None:
        self.untrained = model
        self.is_binary = not getattr(model, "_multiclass", True)  # then its labels are booleans

    def forget(self) -> None:
        self.model = deepcopy(self.untrained)

    def source(self, frame: pd.DataFrame) -> Source:
        def rows(start: int, stop: int) -> list[dict[Hashable, Any]]:
            part = frame.iloc[start:stop].itertuples(index=False, name=None)
            return [self.encode(values)[0] for values in part]

        return rows

    def encode(self, values: Values) -> list[dict[Hashable, Any]]:
        cells = zip(self.columns, values, strict=True)
        return [{name: value for name, value in cells if not is_missing(value)}]

    def probabilities(self, rows: Any, i: int) -> Floats:
        try:
            found = self.model.predict_proba_one(rows[i])
        except NotImplementedError:
            found = {self.model.predict_one(rows[i]): 1.0}
        return np.array([found.get(self._name(c), 0.0) for c in range(len(self.classes))], float)

    def learn(self, rows: Any, i: int, label: int) -> None:
        self.model.learn_one(rows[i], self._name(label))

    def _name(self, label: int) -> Hashable:
        if self.is_binary and label > 1:
            raise ValueError(f"{self.untrained} takes two classes, not {self.classes}")
        return label == 1 if self.is_binary else self.classes[label]
