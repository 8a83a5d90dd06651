"""From a user's cells to what a classifier learns from: usable columns, and labels."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from worthasking.features import column_kinds, numbers, require_columns
from worthasking.paths import DATA
from worthasking.tables.columns import MISSING, parse_columns
from worthasking.tables.files import read_cells
from worthasking.tables.labels import clean_labels, spelling
from worthasking.tables.repeats import case_keys

EXAMPLE_FILE, EXAMPLE_LABEL = DATA / "credit_data.csv", "Status"


class Examples(NamedTuple):
    """A user's table, ready to learn from. `X` and `y` have a row for each row of the cells."""

    X: pd.DataFrame  # the columns that a model may use
    y: pd.Series  # the labels as they were written, missing where there is none
    columns: pd.DataFrame  # how each column was read, in plain text: column, read as, empty, note
    revealing: list[str]  # columns of X that give the label away, each on its own
    habits: set[str]  # how the file writes numbers and dates

    def like_X(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The cells of a second file, with the columns and types of `X`.

        >>> examples = prepare(pd.DataFrame({"code": ["007"], "size": ["2"]}), None)
        >>> examples.like_X(pd.DataFrame({"Size": ["3"], "code": ["12"]})).to_dict("list")
        {'code': ['12'], 'size': [3.0]}
        """
        names = [_same_name(cells, name) for name in self.X]
        require_columns(cells.columns, names)
        cells = cells[names].set_axis(self.X.columns, axis=1).set_axis(range(len(cells)))
        typed = cells[self.X.select_dtypes(["number", "datetime"]).columns]
        typed = typed.mask(typed.apply(lambda column: column.str.fullmatch(MISSING)), "")
        rows = cells.replace("", None)
        for name, column in parse_columns(typed, set(self.habits)).items():
            read = numbers if self.X[name].dtype.kind == "f" else _moments
            rows[name] = read(column.set_axis(column.index + 1))
        return rows


def _moments(column: pd.Series) -> np.ndarray:
    if column.dtype.kind != "M" and column.notna().any():
        raise ValueError(f"column {column.name!r} of the new rows should hold dates")
    return pd.to_datetime(column).to_numpy("datetime64[us]")


def open_table(data: str | None, label: str | None) -> tuple[pd.DataFrame, str]:
    """The cells and the label's name, from a notebook's parameters: by default, the example.

    >>> cells, label = open_table(None, None)
    >>> cells.shape, label
    ((4454, 14), 'Status')
    """
    cells = read_cells(data or EXAMPLE_FILE)
    return cells, find_column(cells, label if data or label else EXAMPLE_LABEL, "label")


def find_column(cells: pd.DataFrame, name: str | None, parameter: str) -> str:
    """The column that a parameter names, in whatever letter case, or a message that lists them.

    >>> find_column(pd.DataFrame(columns=["text", "queue"]), "qeue", "label")
    Traceback (most recent call last):
    ValueError: label: there is no column 'qeue'; did you mean 'queue'? The columns are 'text', ...
    """
    if name is not None and (found := _same_name(cells, name)) in cells:
        return found
    nearest = "".join(f"; did you mean {n!r}?" for n in get_close_matches(name or "", cells, 1))
    fault = f"there is no column {name!r}{nearest or '.'}"
    if name is None:
        fault = f"name the column that holds it, with -p {parameter} NAME."
    listed = ", ".join(repr(column[:40]) for column in cells.columns[:100])
    more = f" and {cells.shape[1] - 100:,} more" if cells.shape[1] > 100 else ""
    raise ValueError(f"{parameter}: {fault} The columns are {listed}{more}")


def _same_name(cells: pd.DataFrame, name: str) -> str:
    alike = [] if name in cells else [c for c in cells if spelling(c) == spelling(name)]
    return alike[0] if len(alike) == 1 else name


def is_predicted(cells: pd.DataFrame, label: str) -> pd.Series:
    """Which labels of the labelling notebook's export are a model's guesses.

    >>> is_predicted(pd.DataFrame({"kind_source": ["given", "predicted"]}), "kind").tolist()
    [False, True]
    """
    return cells.get(f"{label}_source", pd.Series("", cells.index)) == "predicted"


def prepare(cells: pd.DataFrame, label: str | None, leave_out: Sequence[str] = ()) -> Examples:
    """Type the columns, clean the labels, and leave out row ids and copies of the label.

    With no `label`, no row has one yet.

    >>> cells = pd.DataFrame({"size": list("12345"), "kind": ["ham"] * 3 + ["Ham", ""]})
    >>> prepare(cells, "kind").y.tolist()
    ['ham', 'ham', 'ham', 'ham', nan]
    """
    if cells.empty:
        raise ValueError(f"{cells.attrs.get('file', 'the table')} has no rows below its header")
    unwanted = [find_column(cells, name, "leave_out") for name in leave_out]
    report = dict.fromkeys(unwanted, ("left out", "as asked"))
    y = pd.Series(np.nan, range(len(cells)), "str")
    if label is not None:
        label = find_column(cells, label, "label")
        guessed = is_predicted(cells, label)
        y, remarks = clean_labels(cells[label].mask(guessed, "").reset_index(drop=True))
        if guessed.any():
            remarks.insert(0, f"{guessed.sum():,} predicted labels counted as empty")
            added = cells.columns.intersection([f"{label}_source", f"{label}_confidence"])
            report |= dict.fromkeys(added, ("left out", "added by labelling"))
        if label in cells.attrs.get("padded", []):
            remarks.append("spaces around labels dropped")
        report[label] = "label", "; ".join([f"{y.nunique():,} classes", *remarks])
    habits: set[str] = set()
    X = parse_columns(cells.drop(columns=list(report)), habits)
    revealing, classes = [], y.factorize()[0]
    sample = np.random.default_rng(0).permutation(np.flatnonzero(classes >= 0))[:50_000]
    # A row that was pasted twice must not hide that a column is an id.
    kinds, usable = column_kinds(X[~X.duplicated()]), {}

    @cache
    def cases() -> np.ndarray:
        """The sample without its repeats, among which any fine column seems to tell the class."""
        sampled = X.iloc[sample][[name for name in X if kinds[name] != "id"]]
        return sample[~case_keys(sampled)[0].duplicated()] if sampled.size else sample

    for name in X.columns:
        column, kind = X[name], kinds[name]
        if kind in ("id", "empty"):
            report[name] = "left out", "a row id" if kind == "id" else "empty"
        elif (leak := _leak(column.iloc[sample], classes[sample])) == "copy":
            report[name] = "left out", "a copy of the label"
        else:
            if leak and len(cases()) >= 100:
                leak = _leak(column.iloc[cases()], classes[cases()])
            report[name] = kind, "gives the label away" if leak else _describe(column, kind)
            if leak:
                revealing.append(name)
            if kind == "number":
                usable[name] = numbers(column.set_axis(column.index + 1))
            else:
                usable[name] = (column.astype("category") if kind == "category" else column).array
    X = pd.DataFrame(usable)
    if X.columns.empty:
        reasons = ", ".join(f"{n!r} ({note})" for n, (_, note) in report.items() if n != label)
        raise ValueError(f"no column is left to learn from. Beside the label: {reasons or 'none'}")
    empty = (cells == "").sum().to_dict() | X.isna().sum().to_dict() | {label: y.isna().sum()}
    rows = [(name, report[name][0], empty[name], report[name][1]) for name in cells]
    columns = pd.DataFrame(rows, columns=["column", "read as", "empty", "note"])
    return Examples(X, y, columns, revealing, habits)


def _leak(column: pd.Series, classes: np.ndarray) -> str | None:
    """A "copy" has one value for each class. A "hint" tells the class by its value or range."""
    values = column.factorize(sort=True)[0]
    if len(set(classes[values >= 0])) > 1:
        values, classes = values[values >= 0], classes[values >= 0]
    else:  # it may be filled in for one class only
        values = (values >= 0).astype(int)
    minority = len(classes) - np.bincount(classes, minlength=1).max()
    if len(classes) < 30 or minority < 5:
        return None
    # With the rows in the column's order, count how often the class changes, and where.
    order = np.argsort(values, kind="stable")
    changes, is_same_value = np.diff(classes[order]) != 0, np.diff(values[order]) == 0
    allowed, counts = minority / 25, np.sort(np.bincount(values))[::-1]
    if (changes & is_same_value).sum() > allowed:
        return None
    n_classes = len(np.unique(classes))
    if counts[n_classes:].sum() <= allowed / 2:
        return "copy"
    return "hint" if len(counts) < len(values) / 3 or changes.sum() < n_classes + allowed else None


def _describe(column: pd.Series, kind: str) -> str:
    if kind == "number":
        return f"{column.min():,.7g} to {column.max():,.7g}"
    if kind == "date":
        return f"{str(column.dropna().min())[:10]} to {str(column.dropna().max())[:10]}"
    return f"{column.nunique():,} different values"
