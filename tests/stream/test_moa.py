from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from worthasking.stream import HoeffdingTree, NaiveBayes, max_probability, replay

FOLDER = Path(__file__).parent / "moa"
RUNS = list(pd.read_csv(FOLDER / "counts.csv").itertuples(index=False))
LEARNERS = {"NaiveBayes": NaiveBayes, "HoeffdingTreeNB": HoeffdingTree}


@cache
def stream(name):
    table = pd.read_csv(FOLDER / f"{name}.csv.xz")
    return table.drop(columns="class"), table["class"]


@pytest.mark.parametrize("confidence", [None, max_probability], ids=["compiled", "interpreted"])
@pytest.mark.parametrize("moa", RUNS, ids=lambda run: "-".join(run[:3]))
def test_counts_and_thresholds_are_moas(moa, confidence):
    run = replay(*stream(moa.stream), LEARNERS[moa.learner](), moa.strategy, confidence=confidence)
    assert (run.n_correct, run.n_wrong, run.n_asked) == (moa.n_correct, moa.n_wrong, moa.n_asked)
    if moa.strategy != "1NQ":
        assert run.first_threshold == pytest.approx(moa.first_threshold, abs=1e-9)
        assert run.threshold == pytest.approx(moa.last_threshold, abs=1e-9)


@pytest.mark.parametrize("name", ["agrawal07", "agrawal09"])
def test_the_fixture_makes_trees_split(name):
    assert replay(*stream(name), HoeffdingTree(), "3TLe").learner.splits
