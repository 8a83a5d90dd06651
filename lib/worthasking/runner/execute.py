"""Running one notebook through papermill, in a scratch folder, on this interpreter."""

import json
import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from worthasking.paths import RESULTS_VARIABLE
from worthasking.runner.jobs import Job

START_ATTEMPTS = 3
THREAD_LIMITS = [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")]
WIDGET = "application/vnd.jupyter.widget-view+json"


class Outcome(NamedTuple):
    """The executed notebook, its result files by relative path, and why it failed, if it did."""

    notebook: Any
    results: dict[str, bytes]
    error: str | None


class Kernels:
    """Starts kernels, each with `cores` cores or else all of them, until it is stopped."""

    def __init__(self, cores: int | None = None) -> None:
        names = [*THREAD_LIMITS, "LOKY_MAX_CPU_COUNT"] if cores else []
        self.limits = dict.fromkeys(names, str(cores))
        self.running: set[_Kernel] = set()
        self.is_stopped = False

    @contextmanager
    def start(self, results: Path, cwd: Path | None) -> Iterator[KernelManager]:
        """A kernel that saves into `results`, and is shut down afterwards."""
        if self.is_stopped:
            raise InterruptedError("interrupted")
        kernel = _Kernel(
            ip="127.0.0.1",
            # With no folder to search, the only kernel is that of the running interpreter.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            client_class="jupyter_client.asynchronous.AsyncKernelClient",
            transport_encryption="auto",
        )
        try:
            kernel.start_kernel(
                extra_arguments=["--HistoryManager.hist_file=:memory:"],
                env=os.environ | self.limits | {RESULTS_VARIABLE: str(results)},
                cwd=cwd,
            )
            self.running.add(kernel)
            yield kernel
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            self.running.discard(kernel)
            if kernel.channels:
                kernel.channels.stop_channels()
            if kernel.has_kernel:
                kernel.shutdown_kernel(now=self.is_stopped or not kernel.is_alive())

    def stop(self) -> None:
        """End the running kernels and their workers, from any thread."""
        self.is_stopped = True
        for kernel in list(self.running):
            with suppress(RuntimeError):  # it has just ended
                kernel.signal_kernel(signal.SIGTERM)


class _Kernel(KernelManager):
    """Remembers its client, which papermill leaves open when it is handed a running kernel."""

    channels: Any = None

    def client(self, **options: Any) -> Any:
        self.channels = super().client(**options)
        return self.channels


def execute(
    job: Job, kernels: Kernels | None = None, cwd: Path | None = None, show_progress: bool = True
) -> Outcome:
    """Run a job. A failure is part of the outcome; a kernel that does not start is tried again."""
    kernels = kernels or Kernels()
    with TemporaryDirectory(prefix="worthasking_") as scratch:
        results, executed = Path(scratch, job.name), Path(scratch, "executed.ipynb")
        executed.write_text(job.source, encoding="utf-8")
        for _ in range(START_ATTEMPTS):
            with kernels.start(results, cwd) as kernel:
                has_started, error = _papermill(job, executed, kernel, show_progress)
            if has_started:
                break
        # Whatever names the scratch folder now names the results folder beside the notebook.
        prefix = json.dumps(scratch + os.sep, ensure_ascii=False)[1:-1]
        notebook = _tidy(executed.read_text(encoding="utf-8").replace(prefix, ""))
        files = sorted(path for path in results.rglob("*") if path.is_file())
        contents = {path.relative_to(results).as_posix(): path.read_bytes() for path in files}
    return Outcome(notebook, contents, error)


def _papermill(
    job: Job, executed: Path, kernel: KernelManager, show_progress: bool
) -> tuple[bool, str | None]:
    """Whether the kernel started, and what went wrong."""
    # These take a second to import, which the kernel spends starting.
    import nbformat
    import papermill

    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    source = nbformat.reads(job.source, as_version=4)
    for cell in source.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    nbformat.write(source, executed)
    starts: list[Any] = []
    bar = {"desc": job.name, "leave": False, "disable": None}
    try:
        papermill.execute_notebook(
            source,
            executed,
            job.given,
            kernel_name="python3",
            language="python",
            km=kernel,
            progress_bar=show_progress and bar,
            stderr_file=sys.stderr if show_progress else None,
            request_save_on_cell_execute=False,
            on_notebook_start=lambda notebook: starts.append(notebook),
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in ("ValueError", "ParameterError"):  # worded for the user already
            return True, error.evalue
        return True, f"{error.ename} in cell {error.exec_count}: {error.evalue}"
    except RuntimeError as error:
        cause = "the kernel died, perhaps for want of memory"
        return bool(starts), cause if starts else f"the kernel did not start ({error})"
    return True, None


def _tidy(text: str) -> Any:
    """Read an executed notebook, leaving out progress bars and the widgets of a dead kernel."""
    import nbformat

    notebook = nbformat.reads(text, as_version=4)
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not _is_transient(output)]
    return notebook


def _is_transient(output: Mapping[str, Any]) -> bool:
    is_bar = output.get("name") == "stderr" and output["text"].startswith("\r")
    return is_bar or WIDGET in output.get("data", {})
