"""Streams through the public calls, beside MOA and river on the same rows.

    python -m benchmarks.stream_speed

MOA needs a JDK 17 or later. Its jar comes from the capymoa wheel, which pip fetches once.
"""

import io
import os
import subprocess
import sys
import time
import tracemalloc
import zipfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from river import forest, naive_bayes, tree
from river.datasets import synth
from threadpoolctl import threadpool_limits

from worthasking.parallel import progress
from worthasking.stream import (
    STREAMS,
    HoeffdingTree,
    InteractiveClassifier,
    NaiveBayes,
    generate,
    replay,
)

LEARNERS = {"NaiveBayes": NaiveBayes, "HoeffdingTreeNB": HoeffdingTree}
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "worthasking"
Row = tuple[str, float, float | None, str]  # job, our seconds, the peer's, target


def timed(job: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = job(*arguments)
    return time.perf_counter() - started, result


def moa(*arguments: str) -> str:
    """What Paper.java prints."""
    if not (CACHE / "moa.jar").exists():
        fetch = ["pip", "download", "--quiet", "--no-deps", "capymoa==0.15.1", "--dest", str(CACHE)]
        subprocess.run([sys.executable, "-m", *fetch], check=True)
        with zipfile.ZipFile(next(CACHE.glob("capymoa-*.whl"))) as wheel:
            (CACHE / "moa.jar").write_bytes(wheel.read("capymoa/jar/moa.jar"))
    source = Path(__file__).with_name("Paper.java")
    command = ["java", "-Xmx4g", "-cp", str(CACHE / "moa.jar"), str(source), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def against_moa(seed: int = 1) -> list[Row]:
    """Each side's better time of two for each run, on MOA's own streams."""
    with TemporaryDirectory() as folder:
        whole, first = timed(moa, str(seed))
        runs = pd.concat(pd.read_csv(io.StringIO(text)) for text in (first, moa(str(seed), folder)))
        runs = runs.groupby(["stream", "learner", "strategy"], as_index=False).min()
        for name, group in progress(runs.groupby("stream"), "MOA's streams"):
            X = pd.read_csv(Path(folder) / f"{name}.csv")
            X = X.astype(dict.fromkeys(X.select_dtypes("str"), "category"))
            y = X.pop("class")
            for at, peer in group.iterrows():
                times = [timed(replay, X, y, LEARNERS[peer.learner](), peer.strategy) for _ in "12"]
                run, runs.loc[at, "ours"] = times[0][1], min(seconds for seconds, _ in times)
                counts = peer.n_correct, peer.n_wrong, peer.n_asked
                assert (run.n_correct, run.n_wrong, run.n_asked) == counts, peer
        notebook = [sys.executable, "-c", "from worthasking.runner.cli import main; main()"]
        notebook += ["run", "03_interactive_classifiers", "--out", str(Path(folder) / "run")]
        ours = timed(lambda: subprocess.run(notebook, check=True, capture_output=True))[0]
    ratios = runs["seconds"] / runs["ours"]
    worst = runs.loc[ratios.idxmin()]
    slowest = f"the least of the 160 ratios ({(ratios < 3).sum()} are under 3)"
    return [
        ("the 160 runs, MOA", runs["ours"].sum(), runs["seconds"].sum(), "10"),
        (slowest, worst["ours"], worst["seconds"], "3"),
        ("notebook 03 by the command, MOA as a process", ours, whole, "1"),
    ]


def generating() -> list[Row]:
    """River's generators make a tenth of the rows, and their time is multiplied by ten."""
    peers: list[Any] = [synth.Agrawal(function, 1, perturbation=0.05) for function in range(10)]
    peers += [synth.Hyperplane(1, n, n_drift_features=0) for n in (10, 10, 50)]
    peers += [synth.SEA(variant, noise=0.1, seed=1) for variant in range(4)]
    shapes = [(2, 5, 5), (3, 5, 5), (5, 40, 10)]
    peers += [synth.RandomTree(1, 1, *shape, n_categories_per_feature=5) for shape in shapes]
    peer = 10 * sum(timed(list, islice(stream, 10_100))[0] for stream in peers)
    ours = sum(min(timed(generate, name)[0] for _ in "12") for name in STREAMS)
    return [("generating the 20 streams, river", ours, peer, "50")]


def live() -> list[Row]:
    """A prediction for each row, and learning from every tenth, on three numeric streams."""

    def seconds(decide: Any, learn: Any, rows: list[Any]) -> float:
        for x, y in rows[:1_000]:
            learn(x, y)
        decide(rows[0][0])
        started = time.perf_counter()
        for i, (x, y) in enumerate(rows[1_000:]):
            decide(x)
            if i % 10 == 0:
                learn(x, y)
        return (time.perf_counter() - started) / (len(rows) - 1_000)

    def ours(learner: Any, strategy: str, rows: list[Any]) -> float:
        classifier = InteractiveClassifier(learner, strategy)
        return seconds(classifier.decide_one, classifier.learn_one, rows)

    streams = [generate(name, 11_000) for name in ("sea01", "hyperpl01", "hyperpl03")]
    tables = [list(zip(X.to_dict("records"), y.tolist(), strict=True)) for X, y in streams]
    pairs = [
        (NaiveBayes(), naive_bayes.GaussianNB(), "5"),
        (HoeffdingTree(), tree.HoeffdingTreeClassifier(leaf_prediction="nb"), ""),
    ]
    found: list[Row] = []
    for learner, peer, target in pairs:
        models = [peer.clone() for _ in tables]
        theirs = [
            seconds(m.predict_proba_one, m.learn_one, t)
            for m, t in zip(models, tables, strict=True)
        ]
        job = f"a live row, river's {type(peer).__name__}"
        found.append(
            (job, sum(ours(learner, "4Dyn", t) for t in tables) / 3, sum(theirs) / 3, target)
        )
    X, y = generate("agrawal05", 1_300)
    rows = list(zip(X.to_dict("records"), y.tolist(), strict=True))
    return [*found, ("a live row with the default", ours(None, "default", rows), None, "")]


def against_forest() -> list[Row]:
    rows = []
    for name in progress(STREAMS, "the default and the forest"):
        X, y = generate(name)
        peer = forest.ARFClassifier(nominal_attributes=list(X.select_dtypes("category")), seed=0)
        (ours, run), (theirs, other) = timed(replay, X, y), timed(replay, X, y, peer, "4Dyn")
        rows.append((ours, theirs, run.emic, other.emic))
    ours, theirs, emic, peer_emic = pd.DataFrame(rows).sum()
    job = f"the default (EMIC {emic / 20:.3f}), river's forest under 4Dyn ({peer_emic / 20:.3f})"
    return [(job, ours, theirs, "4")]


def without_a_peer() -> list[Row]:
    found: list[Row] = []
    for n_rows in (1_000_000, 10_000_000):
        X, y = generate("agrawal07", n_rows)
        for beta in (0.5, 0.05):  # a small β keeps it asking, so the ranking grows long
            seconds, run = timed(lambda: replay(X, y, NaiveBayes(), "4Dyn", beta=beta))  # noqa: B023
            found.append((f"4Dyn, {n_rows:,} rows, {run.n_asked:,} asked", seconds, None, ""))
    for n_rows in (101_000, 1_001_000):
        X, y = generate("agrawal05", n_rows)
        seconds = timed(replay, X, y)[0]
        tracemalloc.start()
        replay(X, y)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        found.append((f"the default, {n_rows:,} rows, peak {peak:.0f} MB", seconds, None, ""))
    first_call = (
        "from worthasking.stream import *; replay(*generate('sea01'), HoeffdingTree(), '4Dyn')"
    )
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        for state in ("cold", "warm"):
            call = [sys.executable, "-c", first_call]
            seconds = timed(lambda: subprocess.run(call, env=environment, check=True))[0]  # noqa: B023
            found.append((f"import and a first replay, {state} numba cache", seconds, None, ""))
    return found


def main(parts: list[str] | None = None) -> None:
    """Print the seconds of each job, and the ratios."""
    jobs = [against_moa, generating, live, against_forest, without_a_peer]
    with threadpool_limits(1):
        replay(*generate("agrawal01", 3_000))
        rows = [row for job in jobs if not parts or job.__name__ in parts for row in job()]
    table = pd.DataFrame(rows, columns=["job", "ours", "peer", "target"]).astype({"peer": float})
    table.insert(3, "ratio", table["peer"] / table["ours"])
    print(table.to_string(index=False, na_rep="", float_format="{:.3g}".format))


if __name__ == "__main__":
    main(sys.argv[1:])
