"""One number for a learning curve, and paired comparisons between strategies."""

from typing import Any

import numpy as np
import pandas as pd

from worthasking.intervals import mean_interval


def summarise_curves(curves: pd.DataFrame, by: Any = (), share: float = 0.99) -> pd.DataFrame:
    """A row for each curve, where the columns `by` tell the curves apart.

    `area` is the curve's mean height, and `gap` is the full-pool AUC less that. `labels_needed` and
    `rounds_needed` are where it first has `share` of the full-pool AUC, or its end if it has not
    `reached` that.

    >>> curve = pd.DataFrame({"n_labels": [0, 5, 10], "auc": [0.5, 0.9, 0.9], "full_auc": 0.9})
    >>> summarise_curves(curve)
       area  gap  labels_needed  rounds_needed  reached
    0   0.8  0.1              5              1     True
    """
    by, rows = [by] if isinstance(by, str) else list(by), []
    n_labels, aucs, full = (curves[name].to_numpy() for name in ("n_labels", "auc", "full_auc"))
    groups = curves.groupby(by, sort=False).indices if by else {(): np.arange(len(curves))}
    for key, at in sorted(groups.items(), key=lambda group: group[1][0]):
        x, auc, full_auc = n_labels[at], aucs[at], full[at[0]]
        if (np.diff(x) <= 0).any():
            raise ValueError(f"the columns {by} should tell the curves apart, but n_labels repeats")
        area = np.trapezoid(auc, x) / (x[-1] - x[0]) if len(x) > 1 else auc[0]
        is_enough = auc >= share * full_auc
        first = is_enough.argmax() if is_enough.any() else len(x) - 1
        keys = key if isinstance(key, tuple) else (key,)
        rows.append((*keys, area, full_auc - area, x[first], first, is_enough.any()))
    columns = [*by, "area", "gap", "labels_needed", "rounds_needed", "reached"]
    return pd.DataFrame(rows, columns=columns)


def compare_curves(
    curves: pd.DataFrame, by: Any = (), baseline: str = "random", share: float = 0.99
) -> pd.DataFrame:
    """Each `strategy` against the baseline, paired by `split`, within the groups that `by` names.

    `area_gain`, `deficiency` and `labels_saved` come with 95% intervals, `_low` to `_high`.
    Deficiency is the mean gap over the baseline's mean gap: below 1 is better. It is NaN where the
    baseline leaves no gap.

    >>> curves = pd.DataFrame({"strategy": ["random", "ours"], "auc": [0.7, 0.8]})
    >>> compare_curves(curves.assign(split=0, n_labels=2, full_auc=0.9)).deficiency.tolist()
    [1.0, 0.49...]
    """
    by, rows = [by] if isinstance(by, str) else list(by), []
    each = summarise_curves(curves, [*by, "strategy", "split"], share)
    pairs = each.merge(each[each.strategy == baseline], on=[*by, "split"], suffixes=("", "_base"))
    if len(pairs) < len(each):
        raise ValueError(f"every split needs a curve of the baseline, {baseline!r}")
    for keys, pair in pairs.groupby([*by, "strategy"], sort=False):
        base = pair.gap_base.mean() if pair.gap_base.mean() > 0 else np.nan
        ratio = pair.gap.mean() / base
        paired = {
            "area_gain": pair.area - pair.area_base,
            "deficiency": ratio + (pair.gap - ratio * pair.gap_base) / base,  # the delta method
            "labels_saved": pair.labels_needed_base - pair.labels_needed,
        }
        row = dict(zip([*by, "strategy"], keys, strict=True))
        row |= pair[["area", "labels_needed", "reached"]].mean().to_dict()
        for name, values in paired.items():
            row |= zip((name, f"{name}_low", f"{name}_high"), mean_interval(values), strict=True)
        rows.append(row)
    return pd.DataFrame(rows)
