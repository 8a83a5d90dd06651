"""Plots for the first paper and for its scorecard."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from worthasking.plots.style import BLACK, BLUE, COLOURS, GREY, ORANGE, PALETTE, panels

LABELS = {
    "emic": "EMIC",
    "interactivity": "Interactivity (% of rows asked)",
    "accuracy": "Accuracy on rows not asked",
    "threshold": "Threshold α",
    "n_rows": "Rows since training",
}
MARKERS = "osD^vP"
WITH_COMMAS = "{x:,.10g}"


def plot_lines(
    table: pd.DataFrame, pairs: Sequence[tuple[str, str]], by: str, marks: Sequence[float] = ()
) -> Figure:
    """A panel for each (x, y) pair of columns, a line for each value of `by`, and marks along x.

    >>> table = pd.DataFrame({"strategy": "4Dyn", "n_rows": [100, 200], "emic": [0.8, 0.9]})
    >>> plot_lines(table, [("n_rows", "emic")], by="strategy").axes[0].get_ylabel()
    'EMIC'
    """
    figure, axes = panels(1, len(pairs), size=(min(5.5, 10.5 / len(pairs)), 3.4))
    for ax, (x, y) in zip(axes, pairs, strict=True):
        for name, line in table.groupby(by, sort=False):
            ax.plot(line[x], line[y], label=name, color=COLOURS.get(name))
        for mark in marks:
            ax.axvline(mark, color=BLACK, linestyle=":", linewidth=1)
        ax.set(xlabel=LABELS.get(x, x), ylabel=LABELS.get(y, y))
        ax.locator_params("x", nbins=4)
        ax.xaxis.set_major_formatter(WITH_COMMAS)
    figure.legend(handles=axes[0].lines[: table[by].nunique()], loc="outside upper center", ncols=6)
    return figure


def plot_threshold(
    rows: pd.DataFrame, candidates: pd.DataFrame, threshold: float, title: str = ""
) -> Figure:
    """Which rows a threshold asks about, beside the EMIC of every candidate threshold.

    >>> rows = pd.DataFrame({"confidence": [0.6, 0.9], "correct": [False, True]})
    >>> candidates = pd.DataFrame({"threshold": [0.9, 0.6], "emic": [0.83, 0.5]})
    >>> len(plot_threshold(rows, candidates, 0.7).axes)
    2
    """
    figure, (left, right) = panels(1, 2, size=(4.8, 3.7), sharex=True)
    groups = [rows["confidence"][rows["correct"] == outcome] for outcome in (False, True)]
    left.hist(groups, 25, stacked=True, color=[ORANGE, BLUE], label=["wrong", "correct"])
    left.set(xlabel="Confidence", ylabel="Rows", title="The shaded rows are asked about")
    best = candidates.loc[candidates["emic"].idxmax()]
    right.plot(candidates["threshold"], candidates["emic"], color=BLUE)
    right.plot(best["threshold"], best["emic"], "o", color=BLUE, label="best threshold")
    right.set(xlabel=LABELS["threshold"], ylabel="EMIC", title="What each threshold would score")
    right.set_ylim(best["emic"] - 0.1, best["emic"] + 0.02)
    left.axvspan(min(threshold, rows["confidence"].min()), threshold, color=GREY, alpha=0.25, lw=0)
    left.axvline(threshold, color=BLACK, linestyle="--")
    right.axvline(threshold, color=BLACK, linestyle="--", label="threshold in use")
    figure.legend(loc="outside lower center", ncols=4)
    figure.suptitle(title)
    return figure


def plot_trade_off(curves: pd.DataFrame) -> Figure:
    """Accuracy and EMIC against interactivity, with a dot at the best threshold for each β.

    >>> curves = pd.DataFrame({"beta": 1, "interactivity": [9, 0], "accuracy": 1, "emic": [0, 1]})
    >>> plot_trade_off(curves).axes[1].get_ylabel()
    'EMIC'
    """
    figure, (left, right) = panels(1, 2, size=(4.8, 3.4))
    for beta, curve in curves.groupby("beta"):
        best = curve.loc[curve["emic"].idxmax()]
        [line] = right.plot(curve["interactivity"], curve["emic"], label=f"β = {beta:g}")
        for ax, measure in (left, "accuracy"), (right, "emic"):
            ax.plot(best["interactivity"], best[measure], "o", color=line.get_color(), zorder=3)
            ax.set(xlabel=LABELS["interactivity"], ylabel=LABELS[measure])
    left.plot(curve["interactivity"], curve["accuracy"], color=GREY)
    right.plot([], [], "o", color=GREY, label="best threshold for that β")
    figure.legend(loc="outside upper center", ncols=6)
    return figure


def plot_concepts(samples: Mapping[str, pd.DataFrame]) -> Figure:
    """A scatter plot for each titled table, whose three columns are x, y and the class.

    >>> sample = pd.DataFrame({"age": [30, 50], "salary": [2e4, 9e4], "class": [0, 1]})
    >>> plot_concepts({"loans": sample}).axes[0].get_xlabel()
    'age'
    """
    columns = min(3, len(samples))
    figure, axes = panels(ceil(len(samples) / columns), columns, size=(3.5, 3.2))
    for ax, (title, sample) in zip(axes, samples.items(), strict=False):
        x, y, label = sample.columns
        colours = to_rgba_array(PALETTE)[sample[label]]
        ax.scatter(sample[x], sample[y], 7, colours, linewidths=0, rasterized=True)
        ax.set(xlabel=x, ylabel=y, title=title)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(WITH_COMMAS)
    classes = np.unique(np.concatenate([sample.iloc[:, 2] for sample in samples.values()]))
    keys = [Patch(color=PALETTE[c], label=f"class {c}") for c in classes]
    figure.legend(handles=keys, loc="outside upper center", ncols=6)
    return figure


def plot_estimates(
    table: pd.DataFrame,
    value: str,
    row: str,
    panel: str,
    by: str = "strategy",
    reference: pd.DataFrame | float | None = None,
    sharex: bool = True,
) -> Figure:
    """A dot for each `value`, with a bar from `low` to `high` if the table has those columns.

    `reference` is drawn dashed: one number, or a table with a `value` for each `panel` and `by`.

    >>> table = pd.DataFrame({"learner": "tree", "stream": ["a"], "strategy": "1NQ", "emic": 0.8})
    >>> plot_estimates(table, "emic", row="stream", panel="learner").axes[0].get_title()
    'tree'
    """
    rows, groups = list(table[row].unique()), list(table[by].unique())
    colours = {name: COLOURS.get(name, PALETTE[i]) for i, name in enumerate(groups)}
    n_panels, has_bars = table[panel].nunique(), "low" in table
    size = (min(6, 10.5 / n_panels), 1.6 + len(rows) * (0.2 + 0.08 * len(groups) * has_bars))
    figure, axes = panels(1, n_panels, size, sharex=sharex, sharey=True)
    for ax, (title, part) in zip(axes, table.groupby(panel, sort=False), strict=True):
        for i, name in enumerate(groups):
            dots = part[part[by] == name]
            height = dots[row].map(rows.index) + (i - (len(groups) - 1) / 2) * 0.16
            ax.plot(dots[value], height, MARKERS[i], color=colours[name], markersize=5, label=name)
            if has_bars:
                ax.hlines(height, dots["low"], dots["high"], color=colours[name])
        if isinstance(reference, pd.DataFrame):
            for _, line in reference[reference[panel] == title].iterrows():
                ax.axvline(line[value], color=colours[line[by]], linestyle="--", linewidth=1)
        elif reference is not None:
            ax.axvline(reference, color=BLACK, linestyle="--", linewidth=1)
        ax.set(title=title, xlabel=LABELS.get(value, value))
    axes[0].set_yticks(np.arange(len(rows)), rows)
    axes[0].set(ylabel=row.replace("_", " ").capitalize(), ylim=(len(rows) - 0.4, -0.6))
    if len(groups) > 1:
        figure.legend(handles=axes[0].lines[: len(groups)], loc="outside upper center", ncols=6)
    return figure


def plot_critical_difference(tests: Mapping[str, tuple[pd.Series, pd.DataFrame]]) -> Figure:
    """A diagram for each titled pair of mean ranks and p-values. Bars join what may be equal.

    >>> ranks = pd.Series({"4Dyn": 1.1, "1NQ": 1.9})
    >>> p_values = pd.DataFrame([[1, 0.01], [0.01, 1]], ranks.index, ranks.index)
    >>> plot_critical_difference({"tree": (ranks, p_values)}).axes[0].get_title()
    'tree'
    """
    from scikit_posthocs import critical_difference_diagram  # slow, and needed only here

    figure, axes = panels(ceil(len(tests) / 2), min(2, len(tests)), size=(5.2, 2.2))
    for ax, (title, (ranks, p_values)) in zip(axes, tests.items(), strict=True):
        critical_difference_diagram(
            ranks,
            p_values,
            ax=ax,
            color_palette={name: COLOURS[name] for name in ranks.index},
            label_fmt_left="{label} ({rank:.2f}) ",
            label_fmt_right=" ({rank:.2f}) {label}",
        )
        ax.set(title=title, xlabel="Mean rank (1 is best)", xlim=(0.8, len(ranks) + 0.2))
        ax.set_ylim(bottom=ax.get_ylim()[0] - 0.6)
        ax.xaxis.set_label_position("top")
        ax.spines["top"].set_visible(True)
        ax.grid(False)
    return figure
