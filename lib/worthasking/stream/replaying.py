"""Replaying a labelled stream, with an oracle that answers every question at once."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from worthasking.stream import measures
from worthasking.stream.auditing import Audited
from worthasking.stream.classifier import InteractiveClassifier, labelled_table
from worthasking.stream.engine import PAPER_STRATEGIES, Engine
from worthasking.stream.learners import Values
from worthasking.stream.loop import PAUSE

N_TRAIN = 1_000


@dataclass
class Run:
    """What happened on the rows after training. `classifier` can go on live from here."""

    n_correct: int
    n_wrong: int
    n_asked: int
    emic: float
    interactivity: float
    accuracy: float
    first_threshold: float
    threshold: float
    classifier: InteractiveClassifier = field(repr=False)
    _engine: Engine = field(repr=False)
    _verdicts: Any = field(repr=False)
    _correct: Any = field(repr=False)
    _index: pd.Index = field(repr=False)

    @property
    def learner(self) -> Any:
        """The trained learner."""
        return self._engine.learner

    @cached_property
    def log(self) -> pd.DataFrame:
        """For each row: prediction, confidence, asked, audit, threshold and correct."""
        log = self._engine.decisions(self._verdicts, self._index).rename(columns={"ask": "asked"})
        return log.assign(threshold=self._verdicts["threshold"], correct=self._correct)

    def progress(self, every: int = 100) -> pd.DataFrame:
        """The three measures over all rows so far, after each `every` rows and at the end."""
        asked = self._verdicts["ask"]
        n_rows = np.append(np.arange(every, len(asked), every), len(asked))
        n_correct, n_asked = (rows.cumsum()[n_rows - 1] for rows in (self._correct & ~asked, asked))
        counts = n_correct, n_rows - n_correct - n_asked, n_asked
        return pd.DataFrame({"n_rows": n_rows, **_measures(*counts, self.classifier.beta)})


def _measures(n_correct: Any, n_wrong: Any, n_asked: Any, beta: float) -> dict[str, Any]:
    return {
        "emic": measures.emic(n_correct, n_wrong, n_asked, beta),
        "interactivity": measures.interactivity(n_correct, n_wrong, n_asked),
        "accuracy": measures.accuracy(n_correct, n_wrong),
    }


def replay(
    X: Any,
    y: Any,
    learner: Any = None,
    strategy: str | Audited = "default",
    n_train: int | None = None,
    **settings: Any,
) -> Run:
    """Train on the first rows, then decide on each other row; its label is seen only if asked for.

    `n_train` is 1,000 by default, or half of a shorter stream than 2,000 rows. The other settings
    (beta, costs, budget, confidence, seed) are those of `InteractiveClassifier`.

    >>> from worthasking.stream import NaiveBayes, generate
    >>> run = replay(*generate("agrawal07", 5_000), NaiveBayes(), "4Dyn")
    >>> run.n_correct + run.n_wrong + run.n_asked, run.threshold <= run.first_threshold
    (4000, True)
    """
    classifier = InteractiveClassifier(learner, strategy, **settings)
    frame, labels = labelled_table(X, y)
    n_train = min(N_TRAIN, len(frame) // 2) if n_train is None else n_train
    fewest = int(strategy in PAPER_STRATEGIES)
    if not (fewest <= n_train < len(frame) and n_train == int(n_train)):
        raise ValueError(f"n_train should be from {fewest} to {len(frame) - 1}, not {n_train}")
    if labels.hasnans:
        raise ValueError(f"row {frame.index[labels.isna().argmax()]} has no label to compare with")
    n_train = int(n_train)

    engine = Engine(classifier.settings(), frame, labels.iloc[:n_train])
    source, codes, n_classes = (
        engine.learner.source(frame),
        engine.codes(labels),
        len(engine.classes),
    )
    engine.train(frame, source, codes[:n_train])
    classifier.adopt(engine)
    first_threshold = classifier.threshold
    cells: list[Any] = []

    def oracle(i: int, verdict: Values) -> None:
        if not cells:
            columns = [*(column for _, column in frame.items()), labels]
            cells.extend(c.array if c.dtype.kind in "mM" else c.to_numpy() for c in columns)
        *values, label = (column[i] for column in cells)
        engine.answer(
            tuple(values), label.item() if isinstance(label, np.generic) else label, verdict
        )

    stays_compiled = engine.is_compiled and not engine.auditor
    verdicts = engine.walk(
        source, codes if stays_compiled else np.full_like(codes, PAUSE), n_train, oracle
    )

    codes = codes if len(engine.classes) == n_classes else engine.codes(labels)
    correct, asked = verdicts["prediction"] == codes[n_train:], verdicts["ask"].copy()
    n_correct, n_asked = np.count_nonzero(correct & ~asked), np.count_nonzero(asked)
    counts = int(n_correct), int(len(asked) - n_correct - n_asked), int(n_asked)
    scores: Any = {name: float(x) for name, x in _measures(*counts, classifier.beta).items()}
    return Run(
        *counts,
        **scores,
        first_threshold=first_threshold,
        threshold=classifier.threshold,
        classifier=classifier,
        _engine=engine,
        _verdicts=verdicts,
        _correct=correct,
        _index=frame.index[n_train:],
    )
