"""From a column of labels, as people typed them, to classes."""

import re
import unicodedata
from difflib import get_close_matches

import numpy as np
import pandas as pd

from worthasking.tables.columns import MISSING, PLAIN

MAX_CLASSES = 1_000
NO_ANSWER = r"\?+|#N/A"  # what a person, or a spreadsheet's look-up, writes for "I don't know"


def spelling(text: str) -> str:
    """What stays of a word without its letter case, its spacing and a closing point or `.0`.

    >>> spelling("Late  Delivery.")
    'late delivery'
    """
    words = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split()
    return re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", " ".join(words))


def likely_slips(labels: pd.Series) -> dict[str, str]:
    """Rare classes that are spelt nearly as a commoner one. Only a person can tell if they are it.

    >>> likely_slips(pd.Series(["billing"] * 3 + ["biling", "tech"]))
    {'biling': 'billing'}
    """
    counts, slips = labels.value_counts(), {}
    for rare, count in counts[counts <= max(1, counts.sum() / 100)].items():
        commoner = counts.index[counts >= 2 * count]
        # Codes, such as level 1 and level 2, are alike by design.
        peers = [name for name in commoner if re.findall(r"\d", name) == re.findall(r"\d", rare)]
        if nearest := get_close_matches(rare, peers, n=1, cutoff=0.75):
            slips[rare] = nearest[0]
    return slips


def clean_labels(written: pd.Series) -> tuple[pd.Series, list[str]]:
    """Labels as written, with the rare spellings of a class merged into it, and what was done.

    >>> clean_labels(pd.Series(["spam"] * 9 + ["Spam", "a", "A"]))[1]
    ["'Spam' (1) counted as 'spam'"]
    """
    counts = written[written != ""].value_counts()
    is_number = _are_numbers(counts.index)
    is_numeric = is_number.any() and (is_number | counts.index.str.fullmatch(MISSING)).all()
    # Among numbers, NA is no class. Among words it may be one, and so may ? among signs.
    has_words = counts.index.str.match(r"\w").any()
    is_empty = ~is_number if is_numeric else counts.index.str.fullmatch(NO_ANSWER) & has_words
    remarks = [f"{marker!r} counted as empty" for marker in counts.index[is_empty]]
    counts = counts[~is_empty]
    if is_numeric:
        _refuse_measurements(written.name, counts)
    if len(counts) > min(MAX_CLASSES, max(30, 0.7 * counts.sum())):
        raise ValueError(
            f"label: column {written.name!r} has {len(counts):,} different values in "
            f"{counts.sum():,} rows. Classes must recur, and number at most {MAX_CLASSES:,}"
        )
    usual: dict[str, str] = {}
    meant = {}
    for spelt, count in counts.items():  # the commonest first
        main = usual.setdefault(spelling(spelt), spelt)
        # In short labels, such as a and A or Aa and AA, letter case often has a meaning.
        is_slip = count * (10 if len(spelt) <= 2 else 3) <= counts[main]
        meant[spelt] = main if is_slip else spelt
        if is_slip:
            remarks.append(f"{spelt!r} ({count:,}) counted as {main!r}")
    labels = written.map(meant).astype("str")
    for rare, common in likely_slips(labels).items():
        remarks.append(f"{rare!r} kept as a class, but may be a slip for {common!r}")
    return labels, remarks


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
