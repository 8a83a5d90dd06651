"""Rows as the paper's learners see them: the numbers, then a code for each category."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from worthasking.features import LARGEST, Floats, numbers
from worthasking.stream.compiling import per_row
from worthasking.stream.learners import Source, Values, is_missing


def factorize(column: pd.Series) -> tuple[Any, list[Any]]:
    """Each cell's place (-1 if empty) among the values, in their declared order or else sorted.

    >>> factorize(pd.Series(["b", None, "a"]))
    (array([ 1, -1,  0]), ['a', 'b'])
    """
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories.tolist()
    codes, values = pd.factorize(column, sort=True)
    return codes, values.tolist()


class Encoding:
    """A text or `category` column is categorical, and a category keeps the code it first got."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.names = list(frame.columns)
        is_numeric = [
            dtype.kind in "biufM" or (dtype == object and frame.iloc[:, place].isna().all())  # noqa: E721
            for place, dtype in enumerate(frame.dtypes)
        ]
        self.numeric = [place for place, yes in enumerate(is_numeric) if yes]
        self.codes: dict[int, dict[Hashable, int]] = {
            place: {} for place, yes in enumerate(is_numeric) if not yes
        }
        self.n_categories = 0

    def source(self, frame: pd.DataFrame) -> Source:
        """Rows are copied a few at a time, which keeps them in the processor's cache."""
        columns = [column for _, column in frame.items()]
        numeric = [_floats(columns[place]) for place in self.numeric]
        coded = []
        for place, known in self.codes.items():
            places, values = factorize(columns[place])
            coded.append((places, np.array([*(self._code(known, v) for v in values), np.nan])))

        def rows(start: int, stop: int) -> Floats:
            block = np.empty((len(columns), stop - start))
            for j, values in enumerate(numeric):
                block[j] = values[start:stop]
            for j, (places, codes) in enumerate(coded, len(numeric)):
                _look_up(codes, places[start:stop], block[j])
            if _has_huge_number(block.reshape(-1)):
                for place in self.numeric:
                    numbers(pd.Series(_floats(columns[place]), frame.index, name=self.names[place]))
            return block

        return rows

    def encode(self, values: Values) -> Floats:
        """A block of one row."""
        row = [values[place] for place in self.numeric]
        row += [self._code(known, values[place]) for place, known in self.codes.items()]
        try:
            if math.hypot(*row) <= LARGEST:  # only plain numbers get this far
                return np.array(row, float)[:, None]
        except TypeError:
            pass
        for j, place in enumerate(self.numeric):
            if is_missing(row[j]):
                row[j] = np.nan
            elif not (isinstance(row[j], float | int) and abs(row[j]) <= LARGEST):
                cell = pd.Series(_floats(pd.Series([row[j]], name=self.names[place])))
                row[j] = numbers(cell.rename(self.names[place]))[0]
        return np.array(row, float)[:, None]

    def _code(self, known: dict[Hashable, int], value: Any) -> float:
        if value not in known:
            if is_missing(value):
                return np.nan
            known[value] = len(known)
            self.n_categories += 1
        return known[value]


def _floats(column: pd.Series) -> Floats:
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz)).dt.total_seconds()
    return column.to_numpy() if column.dtype == np.float64 else numbers(column)


@per_row
def _look_up(codes: Floats, places: Any, out: Floats) -> None:
    for i in range(len(places)):
        out[i] = codes[places[i]]


@per_row
def _has_huge_number(cells: Floats) -> bool:
    found = False
    for i in range(len(cells)):
        found |= abs(cells[i]) > LARGEST
    return found
