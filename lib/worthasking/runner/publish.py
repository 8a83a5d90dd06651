"""What `make` runs: refresh the outputs in notebooks/, and figures/.

Usage: python -m worthasking.runner.publish [NOTEBOOK ...], by default both papers.
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from worthasking.files import write_atomically
from worthasking.paths import FIGURES, NOTEBOOKS, ROOT
from worthasking.runner.cli import exit_with_message
from worthasking.runner.execute import Kernels, execute
from worthasking.runner.jobs import PAPERS, Notebook


def publish_all(notebooks: list[Notebook]) -> None:
    """Two at a time, so that one's imports and plotting overlap with the other's experiments."""
    kernels = Kernels()
    try:
        pool = Parallel(min(2, cpu_count()), "threading")
        pool(delayed(publish)(notebook, kernels) for notebook in notebooks)
    finally:
        kernels.stop()


def publish(notebook: Notebook, kernels: Kernels | None = None) -> None:
    """Run a notebook with its defaults. Unless that fails, replace its outputs and its figures."""
    job = notebook.job({})
    if notebook.path.parent != NOTEBOOKS or job.given:
        raise ValueError(f"{notebook.path} is a copy or an altered run: use `worthasking run`")
    (ROOT / "runs").mkdir(exist_ok=True)
    # On the same disk as figures/, so that a folder can be swapped in by renaming it.
    with TemporaryDirectory(prefix=".publish_", dir=ROOT / "runs") as scratch:
        outcome = execute(job, kernels, cwd=Path(scratch))
        if outcome.error:
            raise ValueError(f"{job.name} failed: {outcome.error}")
        if notebook.path.read_text(encoding="utf-8") != job.source:
            raise ValueError(f"{job.name} was edited while it ran, and is left as it is")
        new, figures = Path(scratch, ".new"), FIGURES / job.name
        new.mkdir()
        for name, content in outcome.results.items():
            write_atomically(new / name, content)
        text = _with_outputs(job.source, outcome.notebook, [Path(scratch), ROOT])
        FIGURES.mkdir(exist_ok=True)
        if figures.exists():
            figures.rename(Path(scratch, ".old"))
        new.rename(figures)
        write_atomically(notebook.path, text.encode())
    tqdm.write(f"Refreshed notebooks/{notebook.path.name} and figures/{job.name}/")


def _with_outputs(source: str, executed: Any, folders: list[Path]) -> str:
    """The notebook as it is written, with those new outputs that every rerun would share."""
    notebook = nbformat.reads(source, as_version=4)
    for key in ("papermill", "widgets"):
        notebook.metadata.pop(key, None)
    varying = "|".join([r" at 0x[0-9a-f]+(?=>)", *(re.escape(f"{path}/") for path in folders)])
    for cell, run in zip(notebook.cells, executed.cells, strict=True):
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        if cell.cell_type != "code":
            continue
        cell.update(execution_count=run.execution_count, outputs=[])
        for output in run.outputs:
            texts = output.get("data", output)
            for key in [key for key in texts if key.startswith("text")]:
                texts[key] = re.sub(varying, "", texts[key])
            if output.get("name") == "stdout" and cell.outputs and "name" in cell.outputs[-1]:
                cell.outputs[-1].text += output.text  # where prints are split depends on timing
            elif output.get("name") != "stderr":
                cell.outputs.append(output)
    return nbformat.writes(notebook) + "\n"


if __name__ == "__main__":
    with exit_with_message():
        publish_all([Notebook(name) for name in sys.argv[1:] or PAPERS])
