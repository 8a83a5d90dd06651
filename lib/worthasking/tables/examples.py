"""From a user's cells to what a classifier learns from: usable columns, and clean labels."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from worthasking.features import column_kinds, numbers, require_columns
from worthasking.paths import DATA
from worthasking.tables.columns import MISSING, PLAIN, parse_columns
from worthasking.tables.files import read_cells

MAX_CLASSES = 1_000
EXAMPLE_FILE, EXAMPLE_LABEL = DATA / "credit_data.csv", "Status"


class Examples(NamedTuple):
    """A user's table, ready to learn from. `X` and `y` have a row for each row of the cells."""

    X: pd.DataFrame  # the columns that a model may use
    y: pd.Series  # the labels as they were written, missing where there is none
    columns: pd.DataFrame  # how each column was read, in plain text: column, read as, empty, note
    revealing: list[str]  # columns of X that give the label away, each on its own


def open_table(
    data: str | None, label: str | None, new_data: str | None = None
) -> tuple[pd.DataFrame, str]:
    """The cells and the label's name, from a notebook's parameters: by default, the example.

    The rows of `new_data` come last, without labels. The index counts rows within each file.

    >>> cells, label = open_table(None, None)
    >>> cells.shape, label
    ((4454, 14), 'Status')
    """
    cells = read_cells(data or EXAMPLE_FILE)
    label = find_column(cells, label if data or label else EXAMPLE_LABEL, "label")
    if new_data:
        new, about = read_cells(new_data), cells.attrs
        new = new.rename(columns={n: c for n in new if (c := _same_name(cells, n)) not in new})
        usable = prepare(cells, label).X.columns
        require_columns(new.columns, usable)
        cells = pd.concat([cells, new.reindex(columns=cells.columns.drop(label))]).fillna("")
        cells.attrs = about | {"file": f"{about['file']} or {new.attrs['file']}"}
    return cells, label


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
    alike = [] if name in cells else [c for c in cells if _spelling(c) == _spelling(name)]
    return alike[0] if len(alike) == 1 else name


def _spelling(text: str) -> str:
    """What stays of a word without its letter case, its spacing and a closing point or `.0`."""
    words = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", " ".join(words))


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
        y, remarks = clean_labels(cells[label].reset_index(drop=True))
        remarks += ["spaces around labels dropped"] * (label in cells.attrs.get("padded", []))
        report[label] = "label", "; ".join([f"{y.nunique():,} classes", *remarks])
    X = parse_columns(cells.drop(columns=list(report)))
    revealing = []
    # A row that was pasted twice must not hide that a column is an id.
    kinds = column_kinds(X[~X.duplicated()])
    for name in X.columns:
        column, kind = X[name], kinds[name]
        if kind in ("id", "empty"):
            report[name] = "left out", "a row id" if kind == "id" else "empty"
        elif (leak := _leak(column.reset_index(drop=True), y)) == "copy":
            report[name] = "left out", "a copy of the label"
        else:
            report[name] = kind, "gives the label away" if leak else _describe(column, kind)
            revealing += [name] * bool(leak)
            if kind == "number":
                X[name] = numbers(column.set_axis(column.index + 1))
            elif kind == "category":
                X[name] = column.astype("category")
    X = X[[name for name in X if report[name][0] != "left out"]].reset_index(drop=True)
    if X.columns.empty:
        reasons = ", ".join(f"{n!r} ({note})" for n, (_, note) in report.items() if n != label)
        raise ValueError(f"no column is left to learn from. Beside the label: {reasons or 'none'}")
    empty = (cells == "").sum().to_dict() | X.isna().sum().to_dict() | {label: y.isna().sum()}
    rows = [(name, report[name][0], empty[name], report[name][1]) for name in cells]
    columns = pd.DataFrame(rows, columns=["column", "read as", "empty", "note"])
    return Examples(X, y, columns, revealing)


def clean_labels(written: pd.Series) -> tuple[pd.Series, list[str]]:
    """Labels as written, with the rare spellings of a class merged into it, and what was done.

    >>> clean_labels(pd.Series(["spam"] * 9 + ["Spam", "a", "A"]))[1]
    ["'Spam' (1) counted as 'spam'"]
    """
    counts = written[written != ""].value_counts()
    is_marker, is_number = counts.index.str.fullmatch(MISSING), _are_numbers(counts.index)
    remarks = []
    if is_number.any() and (is_number | is_marker).all():  # among numbers, NA is no class
        remarks += [f"{marker!r} counted as empty" for marker in counts.index[is_marker]]
        counts = counts[is_number]
        _refuse_measurements(written.name, counts)
    if len(counts) > min(MAX_CLASSES, max(30, 0.7 * counts.sum())):
        raise ValueError(
            f"label: column {written.name!r} has {len(counts):,} different values in "
            f"{counts.sum():,} rows. Classes must recur, and number at most {MAX_CLASSES:,}"
        )
    usual: dict[str, str] = {}
    meant = {}
    for spelt, count in counts.items():  # the commonest first
        main = usual.setdefault(_spelling(spelt), spelt)
        # In short labels, such as a and A or Aa and AA, letter case often has a meaning.
        is_slip = count * (10 if len(spelt) <= 2 else 3) <= counts[main]
        meant[spelt] = main if is_slip else spelt
        remarks += [f"{spelt!r} ({count:,}) counted as {main!r}"] * int(is_slip)
    return written.map(meant).astype("str"), remarks


def _are_numbers(values: pd.Index) -> np.ndarray:
    is_code = values.str.match(r"0\d")
    return values.str.replace("[,%$€£ ]", "", regex=True).str.fullmatch(PLAIN) & ~is_code


def _refuse_measurements(name: object, counts: pd.Series) -> None:
    has_decimals = counts.index.str.contains(r"[.,]\d*[1-9]").any()
    if len(counts) > (10 if has_decimals else 20) and counts.min() < 5:
        raise ValueError(
            f"label: column {name!r} holds measurements ({len(counts):,} different numbers), not "
            "classes. Cut it into bands; or, if these are class codes, put a letter before each"
        )


def _leak(column: pd.Series, y: pd.Series) -> str | None:
    """A "copy" has one value for each class; a "hint" tells the class from the nearest value."""
    pairs = pd.DataFrame({"value": column, "label": y.factorize()[0]})[column.notna() & y.notna()]
    pairs = pairs.sample(min(len(pairs), 20_000), random_state=0)
    minority = len(pairs) - pairs["label"].value_counts().max()
    if len(pairs) < 30 or minority < 5:
        return None
    joint = pairs.value_counts()
    misfits = [len(pairs) - joint.groupby(level=side).max().sum() for side in pairs]
    if max(misfits) <= minority / 50:
        return "copy"
    in_order = pairs.sort_values("value", kind="stable")["label"]
    n_values, n_classes = pairs.nunique()
    n_runs = n_values if n_values < len(pairs) / 2 else n_classes
    is_pure = misfits[0] <= minority / 50
    return "hint" if is_pure and (in_order.diff() != 0).sum() <= n_runs + minority / 25 else None


def _describe(column: pd.Series, kind: str) -> str:
    if kind == "number":
        return f"{column.min():,.7g} to {column.max():,.7g}"
    if kind == "date":
        return f"{str(column.dropna().min())[:10]} to {str(column.dropna().max())[:10]}"
    return f"{column.nunique():,} different values"
