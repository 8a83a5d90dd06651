"""Plots for the second paper: windows, picks, learning curves and costs."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from worthasking.plots.style import BLACK, BLUE, COLOURS, GREY, ORANGE, RED, panels

MOODS = {"calm": (BLUE, "o"), "angry": (ORANGE, "^")}
PLANE = {"xlabel": "Pitch (standardised)", "ylabel": "Loudness (standardised)"}
SHADES = LinearSegmentedColormap.from_list("utility", ["#E4E4E4", "#B0B0B0", BLACK])


def _facets(
    table: pd.DataFrame, by: str, most: int, size: tuple[float, float], **options: Any
) -> tuple[Figure, Iterator[tuple[Any, pd.DataFrame]]]:
    """A figure with a titled panel for each value of `by`, at most `most` side by side."""
    groups = dict(iter(table.groupby(by, sort=False)))
    if len(groups) == 1:
        size = (6.6, 4.6)
    figure, axes = panels(ceil(len(groups) / most), min(len(groups), most), size, **options)
    for ax in axes[len(groups) :]:
        ax.remove()
    for ax, name in zip(axes, groups, strict=False):
        ax.set_title(f"n = {name}" if by == "batch_size" else name)
    return figure, zip(axes, groups.values(), strict=False)


def _legend(figure: Figure) -> Figure:
    """One legend for all panels, and a y label only for the first of each row."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        if (place := ax.get_subplotspec()) and not place.is_first_col():
            ax.set_ylabel("")
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    columns = int(figure.get_figwidth() / 1.4)
    figure.legend([*entries.values()], [*entries], loc="outside lower center", ncols=columns)
    return figure


def _draw_labelled(ax: Any, calls: pd.DataFrame) -> None:
    for mood, (colour, marker) in MOODS.items():
        rows = calls[calls["label"] == mood]
        ax.scatter(rows["x"], rows["y"], 55, colour, marker=marker, edgecolor=BLACK, label=mood)
    ax.set(**PLANE)
    ax.grid(False)


def plot_windows(grid: pd.DataFrame, calls: pd.DataFrame) -> Figure:
    """The probability of `angry` over the plane for each `panel`, under the labelled calls.

    >>> grid = pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "angry": 0.5, "panel": "σ = 1"})
    >>> plot_windows(grid, grid.assign(label="calm")).axes[0].get_title()
    'σ = 1'
    """
    figure, facets = _facets(grid, "panel", 3, (3.6, 3.5), sharey=True)
    colours = LinearSegmentedColormap.from_list("moods", [BLUE, "white", ORANGE])
    for ax, cells in facets:
        image = cells.pivot(index="y", columns="x", values="angry")
        edges = (cells["x"].min(), cells["x"].max(), cells["y"].min(), cells["y"].max())
        shown = ax.imshow(image, colours, vmin=0, vmax=1, alpha=0.6, origin="lower", extent=edges)
        ax.set_aspect("auto")
        _draw_labelled(ax, calls)
    figure.colorbar(shown, ax=figure.axes, label="Probability of angry", shrink=0.8)
    return _legend(figure)


def plot_picks(calls: pd.DataFrame, most: int = 3) -> Figure:
    """For each `panel`: the labelled calls, the others shaded by any `utility`, and those `picked`.

    >>> calls = pd.DataFrame({"x": [0, 1], "y": 0, "label": ["calm", None], "panel": "risk"})
    >>> plot_picks(calls.assign(picked=[False, True])).axes[0].get_title()
    'risk'
    """
    figure, facets = _facets(calls, "panel", most, (3.6, 3.3), sharey=True)
    for ax, rows in facets:
        free, picked = rows[rows["label"].isna()], rows[rows["picked"]]
        if "utility" in rows:
            rank = 100 * free["utility"].rank(pct=True)
            dots = ax.scatter(free["x"], free["y"], 14, rank, cmap=SHADES, vmin=0, vmax=100)
        else:
            ax.scatter(free["x"], free["y"], 10, GREY, alpha=0.45, lw=0, label="unlabelled")
        _draw_labelled(ax, rows)
        if len(picked):
            ax.scatter(picked["x"], picked["y"], 110, "none", ec=RED, lw=1.8, label="next batch")
    if "utility" in calls:
        figure.colorbar(dots, ax=figure.axes, label="Utility (percentile)", shrink=0.6)
    return _legend(figure)


def plot_curves(curves: pd.DataFrame, title: str) -> Figure:
    """The paper's figure: mean AUC against labels, with ±2σ bars, in a panel for each batch size.

    >>> curves = pd.DataFrame({"n_labels": [2, 3], "auc": 0.8, "full_auc": 0.9, "batch_size": 1})
    >>> plot_curves(curves.assign(strategy="risk"), "Iris").axes[0].get_title()
    'n = 1'
    """
    figure, facets = _facets(curves, "batch_size", 2, (5.0, 3.7), sharey=True)
    for ax, panel in facets:
        for place, (name, runs) in enumerate(panel.groupby("strategy", sort=False)):
            auc = runs.groupby("n_labels")["auc"].agg(["mean", "std"])
            style = {"color": COLOURS.get(name), "lw": 1.5}
            ax.plot(auc["mean"], label=name, **style)
            step = max(len(auc) // 6, 1)  # the strategies take turns, so that bars do not overlap
            bars = auc.iloc[1 + place * step // 5 :: step]
            beside = bars.index + (place - 2) * auc.index.max() / 150 * (step < 5)
            ax.errorbar(beside, bars["mean"], 2 * bars["std"], fmt="none", alpha=0.45, **style)
        ax.axhline(panel["full_auc"].mean(), color=BLACK, ls=":", lw=1, label="whole pool")
        ax.plot([], [], "|", color=GREY, markersize=12, label="± 2 deviations")
        ax.set(xlabel="Labels bought", ylabel="Test AUC")
    figure.suptitle(title)
    return _legend(figure)


def plot_series(
    table: pd.DataFrame, x: str, y: str, labels: tuple[str, str], level: float | None = None
) -> Figure:
    """y against a logarithmic x, with a panel for each `dataset` and a line for each `strategy`.

    The columns y_low and y_high, if there, give a band. `level` is the y of random sampling, and a
    row without x holds the y of a purchase plan.

    >>> table = pd.DataFrame({"dataset": "iris", "strategy": "risk", "n": [1, 8], "gain": 0.1})
    >>> plot_series(table, "n", "gain", ("Batch size", "Gain")).axes[0].get_xlabel()
    'Batch size'
    """
    figure, facets = _facets(table, "dataset", 3, (3.6, 3.3))
    for ax, panel in facets:
        for name, rows in panel.groupby("strategy", sort=False):
            line = rows.dropna(subset=x)
            (drawn,) = ax.plot(line[x], line[y], ".-", color=COLOURS.get(name), label=name)
            if f"{y}_low" in line:
                band = line[f"{y}_low"], line[f"{y}_high"]
                ax.fill_between(line[x], *band, color=drawn.get_color(), alpha=0.15, lw=0)
            for value in rows.loc[rows[x].isna(), y]:
                ax.axhline(value, color=drawn.get_color(), ls="--", lw=1.2)
        if level is not None:
            ax.axhline(level, color=GREY, lw=1, label="random")
        if panel[x].isna().any():
            ax.plot([], [], "--", color=GREY, label="the plan, at that cost")
        ax.set_xscale("log", base=4 if panel[x].max() > 32 * panel[x].min() else 2)
        ax.minorticks_off()
        ax.xaxis.set_major_formatter("{x:g}")
        ax.set(xlabel=labels[0], ylabel=labels[1])
    return _legend(figure)


def plot_stops(curves: pd.DataFrame, stops: pd.DataFrame, tolerance: float = 0.01) -> Figure:
    """Each split's distance from its full-pool AUC, and a dot where it stopped.

    >>> curves = pd.DataFrame({"dataset": "iris", "split": 0, "n_labels": [2, 9], "auc": 0.9})
    >>> len(plot_stops(*[curves.assign(full_auc=0.9)] * 2).axes)
    1
    """
    figure, facets = _facets(curves, "dataset", 3, (3.6, 2.7), sharey=True)
    for ax, panel in facets:
        for _, curve in panel.groupby("split"):
            lead = curve["auc"] - curve["full_auc"]
            ax.plot(curve["n_labels"], lead, c=GREY, lw=0.6, alpha=0.5, label="one split")
        ends = stops[stops["dataset"] == panel["dataset"].iloc[0]]
        ax.plot(ends["n_labels"], ends["auc"] - ends["full_auc"], "o", c=RED, ms=4, label="stop")
        ax.axhline(-tolerance, color=BLACK, ls=":", label=f"{tolerance:g} below the whole pool")
        ax.set(xlabel="Labels bought", ylabel="AUC − full-pool AUC", ylim=(-0.06, 0.03))
    return _legend(figure)
