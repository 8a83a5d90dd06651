"""The `worthasking` command. Its imports wait until they are needed, so that --help is quick."""

import argparse
import logging
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

EXAMPLES = """examples:
  worthasking run                                    both papers, at full size
  worthasking run batch_size --quick -p seed 2       one notebook, small, with another seed
  worthasking run your_stream -p data tickets.csv -p label queue
  worthasking sweep batch_size grid.yaml --out sweep
  worthasking list your_stream                       its parameters"""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with a short message if anything fails."""
    options = _parser().parse_args(arguments)
    with exit_with_message():
        options.command(options)


@contextmanager
def exit_with_message() -> Iterator[None]:
    """Turn bad input, a failed run or Ctrl-C into a message and a non-zero exit."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up as for Ctrl-C
    try:
        yield
    except (ValueError, OSError) as error:
        file = getattr(error, "filename", None)
        cause = f"{file}: {error.strerror}" if file and isinstance(error, OSError) else str(error)
        sys.exit(f"worthasking: {_printable(cause)}")
    except KeyboardInterrupt:
        logging.getLogger("asyncio").disabled = True  # it would report the cell that was cut short
        print("\nworthasking: interrupted", file=sys.stderr)
        sys.exit(130)
    finally:
        signal.signal(signal.SIGTERM, previous)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="worthasking",
        description="Run the notebooks on which labels are worth asking a person for.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(command=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands")
    name = "a notebook's name, with or without its number, or the path of an .ipynb file"

    run = commands.add_parser("run", help="run notebooks: by default, both papers")
    run.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help=name)
    run.set_defaults(command=_run)

    sweep = commands.add_parser("sweep", help="run a notebook for each combination in a grid")
    sweep.add_argument("notebook", metavar="NOTEBOOK", help=name)
    sweep.add_argument("grid", type=Path, metavar="GRID.yaml", help="parameter: [value, ...]")
    sweep.add_argument("--jobs", type=int, metavar="N", help="runs at a time (default: all cores)")
    sweep.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    sweep.set_defaults(command=_sweep)

    for command in (run, sweep):
        add = command.add_argument
        add("-p", nargs=2, action="append", metavar=("NAME", "VALUE"), help="set a parameter")
        add("--quick", action="store_true", help="run the same code at a small size")
        add("--out", type=Path, metavar="DIR", help="where to save (default: a folder in runs/)")
        add("--html", action="store_true", help="also save a self-contained report without code")

    listing = commands.add_parser("list", help="list the notebooks, or one notebook's parameters")
    listing.add_argument("notebook", nargs="?", metavar="NOTEBOOK", help=name)
    listing.set_defaults(command=_list)
    return parser


def _given(options: argparse.Namespace) -> dict[str, Any]:
    return dict(options.p or []) | ({"quick": True} if options.quick else {})


def _run(options: argparse.Namespace) -> None:
    from worthasking.paths import new_run_folder
    from worthasking.runner.execute import execute
    from worthasking.runner.jobs import PAPERS, Notebook, jobs_for
    from worthasking.runner.records import check_destination, provenance, save_run

    notebooks = [Notebook(name) for name in options.notebooks or PAPERS]
    jobs = jobs_for(notebooks, _given(options))
    folder = options.out or new_run_folder(jobs[0].name if len(jobs) == 1 else "notebooks")
    for notebook, job in zip(notebooks, jobs, strict=True):
        check_destination(folder, job, notebook.path)
    for job in jobs:
        made_by = provenance(job)
        outcome = execute(job)
        save_run(folder, job.name, outcome, made_by, options.html)
        saved = folder / job.name
        if outcome.error:
            raise ValueError(f"{job.name} failed: {outcome.error}\nSee {saved}.ipynb")
        for text in _answers(outcome.notebook):
            print(text, end="\n\n")
        print(f"Saved {saved}.ipynb{', its .html' * options.html} and {saved}/", flush=True)


def _answers(notebook: Any) -> Iterator[str]:
    """The prose that the cells tagged `answer` gave, without its Markdown."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []) if "answer" in cell.metadata.get("tags", []) else []:
            if text := output.get("data", {}).get("text/markdown"):
                markup = r"(`+) ?(.*?) ?\1(?!`)|\*\*|^#+ "
                yield _printable(re.sub(markup, lambda m: m[2] or "", text, flags=re.M).strip())


def _printable(text: str) -> str:
    """A user's text may hold control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def _sweep(options: argparse.Namespace) -> None:
    from worthasking.runner.jobs import Notebook
    from worthasking.runner.sweep import sweep

    notebook, given = Notebook(options.notebook), _given(options)
    sweep(notebook, options.grid, given, options.out, options.html, options.jobs, options.scheduler)


def _list(options: argparse.Namespace) -> None:
    from worthasking.runner.jobs import Notebook, shipped

    if not options.notebook:
        for notebook in (Notebook(str(path)) for path in shipped()):
            print(f"{notebook.name:28} {notebook.title}")
        return
    notebook = Notebook(options.notebook)
    print(f"{notebook.name}: {notebook.title}\n")
    for name, p in notebook.parameters.items():
        quick = f" (with --quick: {p.quick!r})" * (p.quick != p.default)
        print(f"{name}: {p.annotation} = {p.default!r}{quick}\n    {p.meaning}".rstrip())
