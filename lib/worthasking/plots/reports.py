"""Figures of the reports on a user's own table."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from worthasking.plots.style import BLACK, BLUE, COLOURS, GREY, RED, panels


def trade_off(curve: pd.DataFrame, chosen: pd.Series) -> Figure:
    """The `accuracy`, from `low` to `high`, and the `cost` against `interactivity`, and one point.

    >>> curve = pd.DataFrame(1, [0], ["interactivity", "accuracy", "low", "high", "cost"])
    >>> len(trade_off(curve, curve.iloc[0]).axes)
    2
    """
    figure, (left, right) = panels(1, 2)
    left.fill_between(
        "interactivity", "low", "high", data=curve.dropna(), color=BLUE, alpha=0.15, lw=0
    )
    for axes, measure in [(left, "accuracy"), (right, "cost")]:
        axes.plot(curve["interactivity"], curve[measure], color=BLUE, label="any fixed threshold")
        axes.plot(chosen["interactivity"], chosen[measure], "o", color=RED, label="the answer")
        axes.set(xlabel="Rows handed over")
        axes.xaxis.set_major_formatter(PercentFormatter(100, 0))
    left.yaxis.set_major_formatter(PercentFormatter(1))
    left.set(ylabel="Accuracy on the rest")
    right.set(ylabel="Cost per 100 rows", ylim=(0, None))
    right.legend()
    return figure


def over_time(stretches: pd.DataFrame) -> Figure:
    """The `interactivity` and the `accuracy` of each `policy`, in stretches that end at `row`.

    >>> columns = ["policy", "row", "interactivity", "accuracy", "low", "high"]
    >>> len(over_time(pd.DataFrame(1, [0], columns)).axes)
    2
    """
    figure, (left, right) = panels(1, 2)
    for (policy, rows), colour in zip(stretches.groupby("policy"), [BLUE, RED], strict=False):
        left.plot(rows["row"], rows["accuracy"], ".-", color=colour, label=policy)
        left.fill_between("row", "low", "high", data=rows.dropna(), color=colour, alpha=0.12, lw=0)
        right.plot(rows["row"], rows["interactivity"], ".-", color=colour)
    left.yaxis.set_major_formatter(PercentFormatter(1))
    right.yaxis.set_major_formatter(PercentFormatter(100))
    left.set(xlabel="Rows since training", ylabel="Accuracy on the rest")
    right.set(xlabel="Rows since training", ylabel="Rows handed over")
    right.set_ylim(0, max(1.15 * stretches["interactivity"].max(), 5))
    right.legend(*left.get_legend_handles_labels())
    return figure


def purchase(
    curves: pd.DataFrame, offers: pd.DataFrame, chosen: pd.Series, goal: float | None
) -> Figure:
    """The `auc` of each `strategy` against `n_labels`, and the `cost` of each `batch_size`.

    >>> offers = pd.DataFrame(1, [0], ["batch_size", "n_labels", "auc", "cost"])
    >>> offers["strategy"] = "random"
    >>> len(purchase(offers, offers, offers.iloc[0], 0.9).axes)
    2
    """
    figure, (left, right) = panels(1, 2)
    for strategy, curve in curves.groupby("strategy", sort=False):
        left.plot(curve["n_labels"], curve["auc"], color=COLOURS[strategy], label=strategy)
    if goal is not None:
        left.axhline(goal, color=GREY, ls=":", label="goal")
    left.plot(chosen["n_labels"], chosen["auc"], "o", color=BLACK, label="the answer")
    right.bar(range(len(offers)), offers["cost"], color=offers["strategy"].map(COLOURS))
    sizes = offers["batch_size"].astype(str)
    right.set_xticks(range(len(offers)), sizes.mask(offers["strategy"] == "random", "at once"))
    right.xaxis.grid(False)
    right.axhline(chosen["cost"], color=BLACK, lw=0.8)
    left.set(xlabel="Labels bought", ylabel="Test AUC")
    right.set(xlabel="Batch size", ylabel="Cost")
    left.legend()
    return figure
