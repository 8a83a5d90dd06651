"""Finding the table in a grid of cells, among what people put above, between and below its rows."""

import re

import numpy as np
import pandas as pd

HEAD = 50  # the header is among this many first rows
TOTAL = r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal):?"


def find_table(grid: pd.DataFrame, widths: pd.Series) -> pd.DataFrame:
    """The rows of data, under their column names. `widths` counts the cells written in each row.

    >>> grid = pd.DataFrame([["Tickets", ""], ["text", "queue"], ["Help!", "tech"]])
    >>> find_table(grid, pd.Series([1, 2, 2])).to_dict("records")
    [{'text': 'Help!', 'queue': 'tech'}]
    """
    filled = (grid != "").to_numpy(bool)
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if grid.empty:
        raise ValueError("it is empty")
    at = _header_row(grid.head(HEAD))
    header = grid.iloc[at]
    cells = _data_rows(grid.iloc[at + 1 :], header, widths)
    widths, n_names = widths[cells.index], widths[header.name]
    is_long = (cells.loc[:, n_names:] != "").any(axis=1)
    is_short = widths < n_names - 1
    if is_long.any() and (widths == n_names + 1).all():
        header = header.shift(1, fill_value="")  # R gives its row names no heading
    elif is_long.any():
        fault = f"row {is_long.idxmax() + 1} has more cells than the header"
        raise ValueError(f"{fault}. Put quotation marks around a cell that holds the separator")
    elif 0 < is_short.mean() < 0.05:
        fault = f"row {is_short.idxmax() + 1} has fewer cells than the others"
        raise ValueError(f"{fault}. It may be cut off, or hold a line break that needs quoting")
    names = _names(header, cells)
    table = cells.set_axis(names.tolist(), axis=1).reset_index(drop=True)
    table.attrs["padded"] = [names[at] for at in grid.attrs.get("padded", []) if at in names]
    return table


def _names(header: pd.Series, cells: pd.DataFrame) -> pd.Series:
    is_number = _are_numbers(header.to_numpy())
    words = header[~is_number & (header != "")]
    if is_number.any() and (cells[words.index].head(HEAD) == words).any(axis=None):
        raise ValueError("it has no header. Add a first row that names the columns")
    names = pd.Series({at: name or f"Unnamed: {at}" for at, name in header.items()})
    if twice := names[names.duplicated()].tolist():
        raise ValueError(f"two columns are called {twice[0]!r}; give each its own name")
    return names


def _header_row(head: pd.DataFrame) -> int:
    """The first row that is as full as the table's rows are. Titles and notes are shorter."""
    cells = head.to_numpy()
    filled = (cells != "").sum(axis=1)
    is_note = head.iloc[:, 0].str.endswith(":").to_numpy() & (filled == 2)
    usual = max(np.median(filled[len(filled) // 2 :]), min(2, filled.max()))
    at = int(((filled >= usual) & ~is_note).argmax())
    # A header may leave some columns unnamed, and the first full row is then one of data.
    above = filled[at - 1] if head.index[at] - 1 in head.index and not is_note[at - 1] else 0
    if above < max(2, filled[at] / 2):
        return at
    if _are_numbers(cells[at : at + 2]).any():
        return at - int(_are_numbers(cells[at]).any())
    return at - int(above >= filled[at] - 1)


def _are_numbers(cells: np.ndarray) -> np.ndarray:
    return pd.Series(cells.ravel(), dtype="str").str.fullmatch(r"-?\d[\d.,]*").to_numpy()


def _data_rows(cells: pd.DataFrame, header: pd.Series, widths: pd.Series) -> pd.DataFrame:
    """Drop the headers that joined files repeat, and the notes and totals at the end."""
    alike = cells[cells.iloc[:, 0] == header.iloc[0]]
    cells = cells.drop(alike.index[(alike.to_numpy() == header.to_numpy()).all(axis=1)])
    end = cells.tail(HEAD)
    is_lone = (end.iloc[:, 1:] == "").all(axis=1) & end.iloc[:, 0].str.contains(r"\w\W+\w")
    is_apart = (end.index.diff() > 1) | (widths[end.index] == 1)
    is_note = (is_lone[::-1].cummin()[::-1] & is_apart).cummax() & (len(header) > 2)
    cells = cells.iloc[: len(cells) - is_note.sum()]
    if len(cells) > 2:
        words = cells.iloc[-1][lambda last: last.str.contains("[A-Za-z]{2}")]
        is_total = len(words) == 1 and re.fullmatch(TOTAL, words.iloc[0])
        if is_total and (cells[words.index[0]] == words.iloc[0]).sum() == 1:
            return cells.iloc[:-1]
    return cells
