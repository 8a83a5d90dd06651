"""A figure that controls redraw."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

from ipywidgets import Image, VBox
from matplotlib.figure import Figure


def with_sliders(draw: Callable[..., Figure], **controls: Any) -> VBox:
    """The controls, above the figure that `draw` makes of their values.

    `ipywidgets.interact` draws into an Output widget, which papermill answers while the cell is
    still running. Under load the kernel can then miss the next cell and wait for ever.

    >>> from ipywidgets import IntSlider
    >>> len(with_sliders(lambda size: Figure((size, size)), size=IntSlider(1)).children)
    2
    """
    image = Image(format="png", layout={"width": "fit-content", "max_width": "100%"})

    def redraw(_: Any = None) -> None:
        png = BytesIO()
        draw(**{name: control.value for name, control in controls.items()}).savefig(png)
        image.value = png.getvalue()

    for name, control in controls.items():
        control.description = control.description or name
        control.continuous_update = False
        control.observe(redraw, "value")
    redraw()
    return VBox([*controls.values(), image])
