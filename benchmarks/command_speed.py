"""Times of what has no peer: the command, a sweep, a click in the widget, and the labelling run."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
import pandas as pd

from worthasking.labelling import Labeller, Session
from worthasking.tables import read_cells, write_table
from worthasking.tables.examples import EXAMPLE_FILE, EXAMPLE_LABEL

COMMAND = Path(sys.executable).with_name("worthasking")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def command(*arguments: object) -> float:
    line = [COMMAND, *map(str, arguments)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def show(job: str, taken: float) -> None:
    print(f"{job:72} {taken:7.3f} s", flush=True)


def time_sweep(folder: Path, n_runs: int) -> None:
    """A notebook that does nothing, so that all the time is overhead."""
    cell = nbformat.v4.new_code_cell("n: int = 0", metadata={"tags": ["parameters"]})
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), folder / "empty.ipynb")
    (folder / "grid.yaml").write_text(f"n: {list(range(n_runs))}")
    line = ("sweep", folder / "empty.ipynb", folder / "grid.yaml", "--out", folder / str(n_runs))
    show(f"sweep of {n_runs} empty runs, for each run", command(*line) / n_runs)
    show("  the same sweep again, with nothing left to run, in all", command(*line))


def time_labelling(folder: Path, n_copies: int) -> None:
    """Copies of the example table, with 200 answers given for each."""
    cells = pd.concat([read_cells(EXAMPLE_FILE)] * n_copies, ignore_index=True)
    cells["Price"] = cells["Price"].astype(int) + cells.index // (len(cells) // n_copies)
    data = folder / f"loans{n_copies}.csv"
    write_table(cells.assign(**{EXAMPLE_LABEL: ""}), data)
    session, truth = (
        Session(data, EXAMPLE_LABEL),
        cells[EXAMPLE_LABEL].sample(200 * n_copies, random_state=0),
    )
    session.answers.add(session.line(row, label, "answer", "sheet") for row, label in truth.items())
    size = f"{len(cells):,} rows, {len(truth):,} answers"
    parameters = ("-p", "data", data, "-p", "label", EXAMPLE_LABEL)
    show(f"11_labelling, {size}", command("run", "labelling", *parameters, "--out", folder / "out"))
    widget = Labeller(session, batch_size=16)
    clicks = [seconds(widget.buttons.children[0].click) for _ in range(48)]
    show("  a click in the widget, without the browser", median(clicks))
    show(
        "  the click that ends a batch, with the next batch and the advice", median(clicks[15::16])
    )


def main() -> None:
    show("worthasking --help", median(command("--help") for _ in range(5)))
    show("worthasking list", median(command("list") for _ in range(5)))
    with TemporaryDirectory() as folder:
        for scale in (1, 10):
            time_sweep(Path(folder), 4 * scale)
        for scale in (1, 10):
            time_labelling(Path(folder), scale)


if __name__ == "__main__":
    main()
