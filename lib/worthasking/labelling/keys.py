"""A key for each row that stays the same when the table is reordered, resaved or added to."""

from contextlib import suppress
from hashlib import blake2b

import pandas as pd

from worthasking.tables import parse_columns

KEY = r"r[0-9a-f]{16}_\d+"  # no spreadsheet takes this for a number, a date or a formula


def id_keys(ids: pd.Series) -> pd.Index:
    """Keys from a column that names each row.

    >>> id_keys(pd.Series(["007", "7"])).str.fullmatch(KEY).tolist()
    [True, True]
    """
    if (is_faulty := (ids == "") | ids.duplicated()).any():
        at = int(is_faulty.argmax())
        fault = f"repeats {ids.iloc[at]!r}" if ids.iloc[at] else "is empty"
        raise ValueError(f"id_column: {ids.name!r} should name each row, but row {at + 1} {fault}")
    return _digests(ids).astype("str") + "_1"


def content_keys(cells: pd.DataFrame, is_labelled: pd.Series) -> pd.Index:
    """Keys from what a row holds, and from its number among identical rows.

    >>> keys = content_keys(pd.DataFrame({"kg": ["1.5", "1.50"]}), pd.Series([False, False]))
    >>> keys[0][:-1] == keys[1][:-1], keys[0][-1], keys[1][-1]
    (True, '1', '2')
    """
    cells = cells.drop(columns="Unnamed: 0", errors="ignore")  # row numbers, which a sort changes
    with suppress(ValueError):  # a table that cannot be typed still has its text
        cells = parse_columns(cells)
    parts = [_described(cells[name]) for name in sorted(cells, key=str.casefold)]
    digests = pd.Series(_digests(["".join(row) for row in zip(*parts, strict=True)]))
    # Unlabelled twins are counted first, so that no order moves an answer to a labelled one.
    ordered = digests.iloc[is_labelled.to_numpy().argsort(kind="stable")]
    occurrences = ordered.groupby(ordered).cumcount().sort_index() + 1
    return pd.Index(digests + "_" + occurrences.astype("str"))


def _described(column: pd.Series) -> list[str]:
    """Each cell with its column's name. An empty cell adds nothing, nor does an empty column."""
    codes, values = column.factorize()
    # A spreadsheet keeps 15 digits of a number, and may change the line breaks in a text.
    is_number = column.dtype.kind in "iuf"
    texts = [f"{v + 0:.15g}" if is_number else " ".join(str(v).split()) for v in values.tolist()]
    name = str(column.name).casefold()
    described = [text and f"{name}\n{text}\n" for text in texts] + [""]
    return [described[code] for code in codes.tolist()]


def _digests(texts: list[str] | pd.Series) -> pd.Index:
    return pd.Index([f"r{blake2b(text.encode(), digest_size=8).hexdigest()}" for text in texts])
