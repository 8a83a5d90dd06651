from ipywidgets import IntSlider
from matplotlib.figure import Figure

from worthasking.notebook.sliders import with_sliders


def test_moving_a_control_redraws_the_figure():
    slider, image = with_sliders(lambda size: Figure((size, size)), size=IntSlider(1)).children
    before = bytes(image.value)
    slider.value = 2
    assert before.startswith(b"\x89PNG") and bytes(image.value) != before
