"""Which rows are one case that was entered twice, and which only look alike."""

import numpy as np
import pandas as pd

FREE_TEXT = 40  # with fewer different values, a column of phrases is a list of choices


def case_keys(X: pd.DataFrame) -> tuple[pd.Series, bool]:
    """A hash that repeats share, and whether the table is so coarse that different cases do too.

    >>> keys, is_coarse = case_keys(pd.DataFrame({"text": ["Help me", "help  me", "Bye"]}))
    >>> keys.duplicated().tolist(), is_coarse
    ([False, True, False], True)
    """
    X, texts = X.copy(), X.select_dtypes("str").columns
    for name in texts:
        X[name] = X[name].str.lower().str.replace(r"\s+", " ", regex=True)
    n_values = X.nunique(dropna=False).clip(1).astype(float)
    has_text, log_rows = (n_values[texts] >= FREE_TEXT).any(), np.log(len(X) + 1)
    # Where chance could not make two rows alike, a new date or serial number makes no new case.
    stamps = [name for name in X if _is_stamp(X[name], n_values[name])]
    shares = [X[name].value_counts(normalize=True, dropna=False) for name in X.columns.drop(stamps)]
    if has_text or -sum(np.log((share**2).sum()) for share in shares) > 2 * log_rows:
        X = X.drop(columns=stamps)
    is_coarse = not has_text and np.log(n_values[X.columns]).sum() <= log_rows
    return pd.util.hash_pandas_object(X, index=False), bool(is_coarse)


def _is_stamp(column: pd.Series, n_values: float) -> bool:
    """Whether it holds dates, or whole numbers that hardly ever recur."""
    if column.dtype.kind in "if" and n_values > 0.9 * len(column):
        return bool((column.dropna() % 1 == 0).all())
    return column.dtype.kind == "M"
