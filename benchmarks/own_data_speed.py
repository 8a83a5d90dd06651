"""Times of `read_table` and of notebooks 09 and 10, small and at ten times the usual size."""

import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from worthasking.tables.examples import EXAMPLE_FILE, EXAMPLE_LABEL

# A process of its own, so that its peak memory is that of one reading.
READ = """
import resource, sys, time
from worthasking import read_table
started = time.perf_counter()
read_table(sys.argv[1])
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.perf_counter() - started, peak / (1e6 if sys.platform == "darwin" else 1e3))
"""


def loans(folder: Path, n_rows: int) -> Path:
    """Rows of the example table, made distinct by new prices, and with a time and an id."""
    rng = np.random.default_rng(0)
    table = pd.read_csv(EXAMPLE_FILE, dtype=str).sample(n_rows, replace=True, random_state=0)
    table["Price"] = (table["Price"].astype(int) * rng.uniform(0.9, 1.1, n_rows)).round(2)
    table["filed"] = pd.date_range("2020-01-01", periods=n_rows, freq="97s")
    table["id"] = np.arange(n_rows)
    table.to_csv(path := folder / f"loans{n_rows}.csv", index=False)
    return path


def main() -> None:
    with TemporaryDirectory() as scratch:
        sizes = (450, 4_500, 45_000, 120_000, 1_200_000)
        with ProcessPoolExecutor(1) as maker:  # children inherit this process's peak memory
            files = {n: maker.submit(loans, Path(scratch), n).result() for n in sizes}
        for n_rows, path in files.items():
            printed = subprocess.check_output([sys.executable, "-c", READ, path], text=True)
            taken, peak = map(float, printed.split())
            job = f"read_table, {n_rows:,} rows, {path.stat().st_size / 1e6:.2f} MB"
            print(f"{job:72} {taken:7.3f} s, peak {peak:,.0f} MB", flush=True)
        for notebook in ("09_your_stream", "10_your_pool"):
            for n_rows in (450, 4_500, 45_000, 1_200_000):
                line = [Path(sys.executable).with_name("worthasking"), "run", notebook]
                line += ["-p", "data", files[n_rows], "-p", "label", EXAMPLE_LABEL]
                started = time.perf_counter()
                subprocess.run(line, check=True, capture_output=True, cwd=scratch)
                job = f"worthasking run {notebook}, {n_rows:,} rows"
                print(f"{job:72} {time.perf_counter() - started:7.3f} s", flush=True)


if __name__ == "__main__":
    main()
