"""Running a notebook for each combination in a grid, and gathering the tables."""

import json
import re
from collections import defaultdict
from collections.abc import Generator, Mapping
from contextlib import closing
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import yaml
from joblib import Parallel, cpu_count, delayed
from tqdm import tqdm

from worthasking.paths import runs_folder
from worthasking.runner import records
from worthasking.runner.execute import Kernels, Outcome, execute
from worthasking.runner.jobs import Job, Notebook

MAX_RUNS = 10_000
# A run's name, its outcome, and the versions that ran it.
Finished = Generator[tuple[str, Outcome, dict[str, Any]], None, None]


def read_grid(path: Path) -> list[dict[str, Any]]:
    """Every combination of the values in a YAML file. They stay text until they are checked.

    >>> path = getfixture("tmp_path") / "grid.yaml"
    >>> _ = path.write_text("{seed: [1, 2], label: no}")
    >>> read_grid(path)
    [{'seed': '1', 'label': 'no'}, {'seed': '2', 'label': 'no'}]
    """
    try:
        grid = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(grid, dict) or not grid:
        raise ValueError(f"{path} should give each parameter its values, as in `seed: [1, 2]`")
    names = [name.value for name, _ in yaml.compose(path.read_bytes()).value]
    for name in names:
        if names.count(name) > 1 or grid[name] in ([], ""):
            raise ValueError(f"{path} should list {name} once, with at least one value")
    columns = [values if isinstance(values, list) else [values] for values in grid.values()]
    if (size := prod(map(len, columns))) > MAX_RUNS:
        raise ValueError(f"{path} has {size:,} combinations, and the limit is {MAX_RUNS:,}")
    return [dict(zip(grid, values, strict=True)) for values in product(*columns)]


def sweep(
    notebook: Notebook,
    grid: Path,
    given: Mapping[str, Any],
    folder: Path | None = None,
    html: bool = False,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Run what `folder` does not yet hold of a grid, and gather the tables of all its runs."""
    combinations = read_grid(grid)
    varied = list(combinations[0])
    if twice := sorted(given.keys() & varied):
        raise ValueError(f"{twice[0]} is set both in {grid} and on the command line")
    if any(p.annotation.startswith("NewFile") for p in notebook.parameters.values()):
        raise ValueError(f"{notebook.name} keeps files between runs, so it cannot be swept")
    checked = (notebook.job({**given, **combination}) for combination in combinations)
    jobs = {_run_name(job, varied): job for job in checked}
    default = f"sweep_{notebook.name}_{grid.stem}{'_quick' * ('quick' in given)}"
    folder = folder or runs_folder() / default
    records.check_destination(folder, next(iter(jobs.values())), notebook.path)

    made_by = {run: records.provenance(job) for run, job in jobs.items()}
    missing = {
        run: job
        for run, job in jobs.items()
        if not records.reuse_run(folder / run, job.name, made_by[run], html)
    }
    if scheduler and missing:
        from worthasking.runner.cluster import on_cluster

        finished = on_cluster(missing, scheduler)
    else:
        finished = on_this_machine(missing, n_jobs)
    errors = {}
    n_reused = len(jobs) - len(missing)
    with closing(finished), tqdm(total=len(jobs), initial=n_reused, unit="run") as bar:
        for run, outcome, versions in finished:
            if records.provenance(jobs[run]) != made_by[run]:
                outcome = outcome._replace(error="its input changed while the sweep ran")
            facts = made_by[run] | {"ran_with": versions}
            records.save_run(folder / run, notebook.name, outcome, facts, html)
            if outcome.error:
                errors[run] = outcome.error
            bar.update()

    tables = _gather(folder, jobs, varied, errors)
    records.save(folder, tables, folder / "sweep.json", {"notebook": notebook.name, "grid": varied})
    print(f"{len(missing) - len(errors)} run, {n_reused} already done, {len(errors)} failed.")
    print(f"Saved in {folder}/: {', '.join(tables)}", flush=True)
    if errors:
        failures = (f"\n  {folder / run}: {errors[run]}" for run in jobs if run in errors)
        raise ValueError(f"these runs failed, and are in no table:{''.join(failures)}")


def on_this_machine(jobs: Mapping[str, Job], n_jobs: int | None) -> Finished:
    """Share the cores among the kernels. They do the work, so a thread is enough to mind each."""
    n_jobs = max(1, min(n_jobs or cpu_count(), len(jobs)))
    kernels = Kernels(cores=max(1, cpu_count() // n_jobs))

    def run(name: str) -> tuple[str, Outcome, dict[str, Any]]:
        outcome = execute(jobs[name], kernels, show_progress=False)
        return name, outcome, records.installation()["versions"]

    try:
        pool = Parallel(n_jobs, "threading", return_as="generator_unordered")
        yield from pool(delayed(run)(name) for name in jobs)
    finally:
        kernels.stop()


def _run_name(job: Job, varied: list[str]) -> str:
    """A folder's name that shows the grid's values, and is different for any other parameters."""
    values = [
        Path(job.inputs[name]).name if name in job.inputs else job.given[name] for name in varied
    ]
    shown = "_".join(f"{name}={value}" for name, value in zip(varied, values, strict=True))
    parameters = json.dumps(job.values, sort_keys=True, default=str).encode()
    return f"{re.sub('[^A-Za-z0-9_=.,-]', '', shown)[:80]}_{records.checksum(parameters)[:10]}"


def _gather(
    folder: Path, jobs: Mapping[str, Job], varied: list[str], errors: Mapping[str, str]
) -> dict[str, bytes]:
    """Each table's rows from every run, after that run's parameters, and an index of the runs."""
    import pandas as pd

    values = {run: [_cell(job.given[name]) for name in varied] for run, job in jobs.items()}
    parameters = pd.DataFrame.from_dict(values, orient="index", columns=varied)
    parts: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for run, job in jobs.items():
        for name in records.read_record(folder / run / job.name / "run.json")["files"]:
            path = folder / run / name
            if name.endswith(".csv") and run not in errors and path.read_bytes().strip():
                table = pd.read_csv(path, dtype=str, keep_default_na=False)
                parts[name.removeprefix(f"{job.name}/")][run] = table
    tables = {}
    for name, by_run in parts.items():
        rows = pd.concat(by_run).droplevel(1)
        renamed = {p: f"parameter_{p}" for p in varied if p in rows}
        tables[name] = parameters.rename(columns=renamed).join(rows, how="right")
    index = parameters.index
    tables["sweep_runs.csv"] = parameters.assign(run_folder=index, run_error=index.map(errors))
    return {name: table.to_csv(index=False).encode() for name, table in tables.items()}


def _cell(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else str(value)
