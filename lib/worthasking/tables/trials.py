"""The rows of a fair trial: labelled, without duplicates, and not in the order of the label."""

import numpy as np
import pandas as pd

from worthasking.tables.examples import Examples
from worthasking.tables.repeats import case_keys

FEWEST_ROWS = 40


def trial_rows(examples: Examples, keep_repeats: bool | None = None) -> tuple[pd.Index, str]:
    """The labelled rows that repeat no earlier one, and a sentence that accounts for the others.

    In a table of a few coarse columns, different cases look alike. There, by default, all stay.

    >>> from worthasking.tables.examples import open_table, prepare
    >>> trial_rows(prepare(*open_table(None, None)))[1]
    'Of 4,454 rows, 0 have no label, and 3 repeat an earlier row and are left out.'
    """
    y = examples.y.dropna()
    key, is_coarse = case_keys(examples.X.loc[y.index])
    is_repeat = key.duplicated()
    if keep_repeats is None:
        disagree = (y != y.groupby(key).transform("first")).sum()  # as pasted rows never do
        keep_repeats = is_coarse and is_repeat.mean() > 0.5 and disagree > is_repeat.sum() / 50
    rows = y.index if keep_repeats else y.index[~is_repeat]
    fate = "stay, as different cases that look alike" if keep_repeats else "are left out"
    account = (
        f"Of {len(examples.y):,} rows, {len(examples.y) - len(y):,} have no label, "
        f"and {is_repeat.sum():,} repeat an earlier row and {fate}."
    )
    if len(rows) < FEWEST_ROWS:
        fix = " If the repeats are different cases, add -p keep_repeats true."
        raise ValueError(
            f"a trial needs {FEWEST_ROWS} labelled rows, and has {len(rows)}. {account}"
            + (fix if len(y) >= FEWEST_ROWS else " The labelling notebook helps to get more.")
        )
    if y[rows].nunique() < 2:
        raise ValueError(f"label: every row has the class {y.iloc[0]!r}, and a trial needs two")
    return rows, account


def follows_label(y: pd.Series) -> bool:
    """Whether rows are sorted or blocked by label: it changes far less often than by chance.

    >>> follows_label(pd.Series(list("aaaabbbb"))), follows_label(pd.Series(list("abbabaab")))
    (True, False)
    """
    classes = y.factorize()[0]
    by_chance = 1 - ((np.bincount(classes) / len(classes)) ** 2).sum()
    return bool((np.diff(classes) != 0).mean() < 0.6 * by_chance)
