"""Starting a notebook, and showing and saving what it finds."""

import ast
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, Image, Markdown, display
from matplotlib.figure import Figure

from worthasking.notebook.parameters import Parameter, declared, resolve
from worthasking.paths import RESULTS_VARIABLE, new_run_folder
from worthasking.plots.style import use_style


@dataclass(frozen=True)
class Results:
    """The folder in which one run of a notebook saves its tables and figures."""

    folder: Path

    def table(self, name: str, table: pd.DataFrame, show: bool = True, digits: int = 3) -> None:
        """Save a table, without its index, as `name`.csv, and show it."""
        table.to_csv(self.folder / f"{name}.csv", index=False, float_format="%.10g")
        if show:
            show_table(table, digits)

    def figure(self, name: str, figure: Figure) -> None:
        """Save a figure as `name`.png and `name`.pdf, and show it."""
        png = self.folder / f"{name}.png"
        figure.savefig(png, dpi=110)
        figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
        display(Image(png.read_bytes()))


def start(notebook: str, namespace: dict[str, Any]) -> Results:
    """Check the parameters in a notebook's `globals()`, set the style, and make a results folder.

    The folder is the one that the runner names, or else a new one under runs/.
    """
    parameters: dict[str, Parameter] = {}
    injected: set[str] = set()
    for cell in namespace["In"]:
        with suppress(SyntaxError, ValueError):
            if "quick" in (found := declared(cell)):
                parameters, injected = found, set()
            elif cell.startswith("# Parameters\n"):  # papermill's own cell
                assignments = [n for n in ast.parse(cell).body if isinstance(n, ast.Assign)]
                injected = {ast.unparse(node.targets[0]) for node in assignments}
    edited = {name for name, p in parameters.items() if namespace[name] != p.default}
    namespace.update(resolve(parameters, {name: namespace[name] for name in injected | edited}))
    use_style()
    if RESULTS_VARIABLE in os.environ:
        folder = Path(os.environ[RESULTS_VARIABLE])
        folder.mkdir(parents=True, exist_ok=True)
        return Results(folder)
    return Results(new_run_folder(notebook))


def say(text: str) -> None:
    """Show computed prose, written in Markdown. Pass a user's own words through `quote` first."""
    display(Markdown(text))


def quote(value: object) -> str:
    """A user's text as a Markdown code span, in which nothing is markup, a formula or a link.

    >>> print(quote("<b>x</b>"))
    ` <b>x</b> `
    """
    text = " ".join(str(value).split())
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def show_table(table: pd.DataFrame, digits: int = 3) -> None:
    """Show a table in full, without its index, with every cell as plain text."""
    html = table.to_html(index=False, na_rep="", border=0, float_format=f"{{:.{digits}f}}".format)
    if re.search("<td>[^<]{30}", html):  # sentences read badly when ranged right, as numbers are
        html = re.sub("<(t[dh])>", r'<\1 style="text-align: left">', html)
    display(HTML(f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'))
