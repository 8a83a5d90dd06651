"""One batch through `next_batch`, beside scikit-activeml on the same rows, on one core.

    python -m benchmarks.pool_speed

The peer gets standardised arrays, numbered labels and σ, made outside the timing. Ours gets the raw
array and standardises it within the timing.
"""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.pool import MaxHerding, MonteCarloEER, UncertaintySampling
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from worthasking.datasets import load
from worthasking.pool import next_batch
from worthasking.pool.batches import PRESELECTED
from worthasking.pool.greedy import typical_distance

BATCH, N_LABELS, SIGMA = 16, 100, 1.0
Job = Callable[[], Any]


def pool_of(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of Segment with a little noise, of which `N_LABELS` are labelled."""
    X, y = load("segment")
    rng = np.random.default_rng(0)
    rows = rng.integers(len(X), size=n_rows)
    noise = 0.05 * X.std().to_numpy() * rng.standard_normal((n_rows, X.shape[1]))
    labels = pd.factorize(y)[0][rows].astype(float)
    labels[N_LABELS:] = np.nan
    return X.to_numpy()[rows] + noise, labels


def window(prior: float = 0) -> ParzenWindowClassifier:
    """The peer's Parzen window."""
    gamma = {"gamma": 1 / (2 * SIGMA**2)}
    return ParzenWindowClassifier(classes=np.arange(7), class_prior=prior, metric_dict=gamma)


def risk(X: np.ndarray, y: np.ndarray) -> tuple[Job, Job]:
    """Ours and the peer's."""
    Z, peer = scale(X), MonteCarloEER(random_state=0)
    return (
        lambda: next_batch(X, y, BATCH, strategy="risk", sigma=SIGMA),
        lambda: peer.query(Z, y, window(1e-3), batch_size=BATCH),
    )


def uncertainty(X: np.ndarray, y: np.ndarray) -> tuple[Job, Job]:
    """The peer is fitted on the labelled rows only."""
    Z, peer = scale(X), UncertaintySampling(random_state=0)

    def theirs() -> np.ndarray:
        fitted = window().fit(Z[:N_LABELS], y[:N_LABELS])
        return peer.query(Z, y, fitted, fit_clf=False, batch_size=BATCH)

    return lambda: next_batch(X, y, BATCH, strategy="uncertainty", sigma=SIGMA), theirs


def default(X: np.ndarray, y: np.ndarray) -> tuple[Job, Job]:
    """The peer gets the labelled rows and as many candidates as ours, cut out before the timing."""
    Z = scale(X)
    rows = slice(N_LABELS + PRESELECTED["default"])
    gamma = {"gamma": 8 / typical_distance(Z) ** 2}
    peer = MaxHerding(normalize_samples=False, metric_dict=gamma, random_state=0)
    return lambda: next_batch(X, y, BATCH), lambda: peer.query(Z[rows], y[rows], batch_size=BATCH)


def burst(job: Job) -> tuple[float, Any]:
    """A job's least CPU seconds over a fifth of a second of repeats, and its result."""
    times: list[float] = []
    while sum(times) < 0.2:
        started = time.process_time()
        result = job()
        times.append(time.process_time() - started)
    return min(times), result


def measure(*jobs: Job) -> list[tuple[Any, float, float]]:
    """Each job's result, least CPU seconds and peak MB.

    The jobs take ten turns, so that a busy machine slows all alike. One that needs several seconds
    runs once, and its memory is not traced.
    """
    times, results = map(list, zip(*map(burst, jobs), strict=True))
    quick, peaks = [i for i, seconds in enumerate(times) if seconds < 3], [np.nan] * len(jobs)
    for i in quick * 9:
        times[i] = min(times[i], burst(jobs[i])[0])
    for i in quick:
        tracemalloc.start()
        jobs[i]()
        peaks[i] = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return list(zip(results, times, peaks, strict=True))


JOBS = [
    (risk, (310, 2_000), 2_000),
    (uncertainty, (310, 2_000, 10_000, 100_000), 5),
    (default, (2_000, 10_000, 100_000), 5),
]


def main() -> pd.DataFrame:
    """Print, and return, seconds and peak MB for each job."""
    rows = []
    with threadpool_limits(1):
        for make, sizes, target in JOBS:
            for n_rows in sizes:
                ours, peer = make(*pool_of(n_rows))
                ours()  # loads the compiled code
                (picks, seconds, memory), (same, peer_seconds, peer_memory) = measure(ours, peer)
                assert len(set(picks)) == len(set(same)) == BATCH and min(picks) >= N_LABELS
                assert make is default or set(picks) == set(same), "the two batches differ"
                job = f"{make.__name__} batch, {n_rows:,} rows"
                ratio = peer_seconds / seconds
                rows.append((job, seconds, peer_seconds, ratio, target, memory, peer_memory))
        X, y = pool_of(1_000_000)
        [(_, seconds, memory)] = measure(lambda: next_batch(X, y, BATCH))
        rows.append(("default batch, 1,000,000 rows", seconds, *[np.nan] * 3, memory, np.nan))
    columns = ["job", "ours", "peer", "ratio", "target", "ours_mb", "peer_mb"]
    table = pd.DataFrame(rows, columns=columns)
    print(table.to_string(index=False, na_rep="", float_format="{:.4g}".format))
    return table


if __name__ == "__main__":
    main()
