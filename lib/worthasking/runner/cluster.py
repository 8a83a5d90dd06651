"""A sweep's runs on a Dask cluster. Notebook, inputs and results all travel as bytes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from worthasking.files import write_atomically
from worthasking.runner.execute import Kernels, Outcome, execute
from worthasking.runner.jobs import Job
from worthasking.runner.records import installation

if TYPE_CHECKING:
    from worthasking.runner.sweep import Finished

# On a worker: each sweep's kernels. Dask gives a task one thread, so a kernel gets one core.
_KERNELS: dict[str, Kernels] = defaultdict(lambda: Kernels(cores=1))


def on_cluster(jobs: Mapping[str, Job], scheduler: str) -> "Finished":
    """Yield the runs as they finish. Dask runs again whatever a lost worker held."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise ValueError("--scheduler needs the dask extra: pip install '.[dask]'") from None

    sweep = uuid4().hex
    with Client(scheduler, set_as_default=False) as client:
        # A task, unlike scattered data, outlives the worker that holds its result.
        paths = {path for job in jobs.values() for path in job.inputs.values()}
        files = {path: client.submit(bytes, Path(path).read_bytes(), pure=False) for path in paths}
        runs = {}
        for run, job in jobs.items():
            inputs = [files[path] for path in job.inputs.values()]
            runs[client.submit(_work, sweep, job, installation(), *inputs, pure=False)] = run
        try:
            for future in as_completed(runs, loop=client.loop):
                run = runs.pop(future)
                try:
                    outcome, ran_with = future.result()
                except Exception as error:
                    outcome, ran_with = Outcome(None, {}, f"{type(error).__name__}: {error}"), {}
                yield run, outcome, ran_with
        finally:
            if runs and client.status == "running":
                client.cancel(list(runs))
                client.run(_stop, sweep, on_error="ignore")


def _work(
    sweep: str, job: Job, expected: Mapping[str, Any], *inputs: bytes
) -> tuple[Outcome, dict[str, Any]]:
    if any(installation()[part] != expected[part] for part in ("library", "shipped_data")):
        raise ValueError("a worker's copy of worthasking differs from the one here")
    with TemporaryDirectory(prefix="worthasking_") as scratch:
        copies = {name: Path(scratch, name, Path(path).name) for name, path in job.inputs.items()}
        for copy, content in zip(copies.values(), inputs, strict=True):
            write_atomically(copy, content)
        job = replace(job, given=job.given | {name: str(copy) for name, copy in copies.items()})
        outcome = execute(job, _KERNELS[sweep], Path(scratch), show_progress=False)
    for cell in outcome.notebook.cells:  # so that the saved notebook can be run where it is saved
        if "injected-parameters" in cell.metadata.get("tags", []):
            for name, copy in copies.items():
                cell.source = cell.source.replace(f'"{copy}"', repr(job.inputs[name]))
    return outcome, installation()["versions"]


def _stop(sweep: str) -> None:
    _KERNELS[sweep].stop()
