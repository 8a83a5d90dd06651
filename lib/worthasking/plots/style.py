"""One colour-blind-safe style (Okabe and Ito's palette), in which a strategy keeps its colour."""

from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PINK, YELLOW, GREY, BLACK = "#56B4E9", "#CC79A7", "#F0E442", "#777777", "#000000"
PALETTE = [BLUE, ORANGE, GREEN, RED, SKY, PINK, YELLOW, GREY, BLACK]
COLOURS = {
    "default": RED,
    "1NQ": GREY,
    "2TNL": ORANGE,
    "3TLe": GREEN,
    "4Dyn": BLUE,
    "NaiveBayes": SKY,
    "HoeffdingTreeNB": PINK,
    "fixed boosting": PINK,
    "fixed logistic": SKY,
    "random": GREY,
    "uncertainty": ORANGE,
    "risk_as_printed": GREEN,
    "risk_without_prior": BLACK,
    "risk": BLUE,
    "greedy_risk": SKY,
    "coverage": PINK,
}


def use_style() -> None:
    """Apply the shared style to every figure made from now on.

    >>> use_style()
    >>> mpl.rcParams["axes.spines.top"]
    False
    """
    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.grid": True,
            "axes.axisbelow": True,
            "axes.titlesize": 11,
            "grid.color": "#EBEBEB",
            "legend.frameon": False,
            "figure.dpi": 100,
            "figure.constrained_layout.hspace": 0.07,
            "text.parse_math": False,  # a class called "$5 to $10" is not a formula
        }
    )


def panels(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (4.2, 3.2), **options: Any
) -> tuple[Figure, list[Any]]:
    """A figure outside pyplot's global state, and a flat list of its axes, each `size` inches.

    >>> figure, axes = panels(2, 3, sharey=True)
    >>> len(axes)
    6
    """
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)
