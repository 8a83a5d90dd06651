"""The state of an interactive classifier and its three steps, for live use and replay alike."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from worthasking.parallel import progress
from worthasking.stream import loop
from worthasking.stream.auditing import Audited, Auditor
from worthasking.stream.encoding import factorize
from worthasking.stream.learners import Confidence, Learner, RiverLearner, Source, Values
from worthasking.stream.loop import LATER, PAUSE, RULE, VERDICT
from worthasking.stream.thresholds import Ranking
from worthasking.stream.trees import HoeffdingTree

PAPER_STRATEGIES = ("1NQ", "2TNL", "3TLe", "4Dyn")
MAX_CLASSES = 1_000
BLOCK_ROWS = 4_000
NO_ANSWER = np.array([LATER], np.int16)


@dataclass(eq=False)
class Settings:
    """The choices that `InteractiveClassifier` describes."""

    learner: Any = None
    strategy: str | Audited = "default"
    beta: float = 0.5
    costs: tuple[float, float] | None = None
    budget: float | None = None
    confidence: Confidence | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not (
            isinstance(self.strategy, Audited) or self.strategy in ("default", *PAPER_STRATEGIES)
        ):
            names = ", ".join(PAPER_STRATEGIES)
            raise ValueError(f"strategy should be default or one of {names}, not {self.strategy!r}")
        if not 0 < self.beta < np.inf:
            raise ValueError(f"beta should be greater than 0, not {self.beta}")
        costs = (1, 1) if self.costs is None else self.costs
        if not (np.shape(costs) == (2,) and 0 < costs[0] < np.inf and 0 <= costs[1] < np.inf):
            raise ValueError("costs should be (of an error: above 0, of a question: 0 or more)")
        if self.budget is not None and not 0 <= self.budget <= 1:
            raise ValueError(f"budget should be a share from 0 to 1, not {self.budget}")
        is_model = hasattr(self.learner, "learn_one") or hasattr(self.learner, "get_params")
        if isinstance(self.learner, type) or not (
            is_model or isinstance(self.learner, Learner | None)
        ):
            raise ValueError(
                f"learner should be a classifier such as NaiveBayes(), not {self.learner!r}"
            )


def _own_copy(learner: Any) -> Learner:
    if isinstance(learner, Learner):
        return deepcopy(learner)
    if hasattr(learner, "learn_one"):
        return RiverLearner(deepcopy(learner))
    # Imported here, as scikit-learn takes a second that the paper's learners need not wait for.
    from worthasking.stream.blend import Blend
    from worthasking.stream.refitting import ScikitLearner

    return Blend() if learner is None else ScikitLearner(learner)


class Engine:
    """Trains, decides and takes answers. `frame` and `labels` only declare columns and classes."""

    def __init__(self, settings: Settings, frame: pd.DataFrame, labels: pd.Series) -> None:
        self.settings, self.columns = settings, frame.columns.tolist()
        self.classes: list[Hashable] = []
        self.places: dict[Hashable, int] = {}
        for label in factorize(labels)[1]:
            self._place(label)
        self.learner: Any = _own_copy(settings.learner)
        self.learner.begin(frame, self.classes, settings.confidence)
        self.is_compiled = isinstance(self.learner, HoeffdingTree) and not settings.confidence
        strategy = Audited() if settings.strategy == "default" else settings.strategy
        budget = 1.0 if settings.budget is None else settings.budget
        seed = np.random.SeedSequence(settings.seed).generate_state(1)[0]
        learns, adapts = strategy not in ("1NQ", "2TNL"), strategy == "4Dyn"
        self.rule = np.array([(np.inf, 0, budget, 0, 0, seed, learns, adapts)], RULE)
        self.ranking, self.verdict = Ranking(), np.empty(1, VERDICT)
        self.auditor = None
        if isinstance(strategy, Audited):
            self.auditor = Auditor(strategy, settings.beta, settings.costs, budget)

    def codes(self, labels: pd.Series) -> Any:
        """Each label's place among the classes; PAUSE if no answer has named it yet."""
        places, names = factorize(labels)
        return np.array([self.places.get(name, PAUSE) for name in names], np.int16).take(places)

    def train(self, frame: pd.DataFrame, source: Source, labels: Any) -> None:
        """Start afresh from the source's first rows, one for each label, and set the threshold."""
        self.learner.forget()
        if hasattr(self.learner, "train"):
            log = self.learner.train(frame.iloc[: len(labels)], labels)
        else:
            rule = np.array([(np.inf, 0, 1, 0, 0, 0, True, False)], RULE)  # asks about every row
            log = self.walk(source, labels, rule=rule)  # judged before the label is learnt
            if not self.auditor:  # the paper judges the rows that the model has learnt
                log = self.walk(source, np.full_like(labels, LATER), rule=rule)
        confidence, correct = log["confidence"].copy(), log["prediction"] == labels
        if self.auditor:
            self.auditor.start(confidence, correct, labels, self.rule)
        elif self.settings.strategy == "1NQ":
            self.rule["threshold"] = -np.inf if self.settings.confidence else 0.0
        else:
            objective = self.settings.beta, self.settings.costs
            self.ranking = Ranking(confidence, correct, *objective)
            self.rule["threshold"] = self.ranking.threshold

    def decide(self, values: Values) -> Values:
        """The verdict on one row, as the fields of `VERDICT`."""
        self.learner.judge(self.learner.encode(values), self.verdict, 0, 1)
        loop.decide(self.rule, NO_ANSWER, self.verdict, 0, 1)
        verdict: Any = self.verdict.item()
        if self.auditor:
            self.auditor.recent.append(verdict[0])
        return verdict

    def answer(self, values: Values, label: Hashable, verdict: Values | None) -> None:
        """Take a row's label. Without a verdict it was volunteered, and the row is judged now."""
        rows = self.learner.encode(values)
        if verdict is None:
            self.verdict["audit_rate"] = 0
            self.learner.judge(rows, self.verdict, 0, 1)
        else:
            self.verdict[0] = verdict
        place = self._place(label)
        loop.answer(self.learner, self.rule, self.ranking.reserve(1), rows, self.verdict, 0, place)
        if self.auditor:
            row, (confidence, _, audit_rate, prediction, _) = (values, place), self.verdict.item()
            since_drift = self.auditor.review(
                row, confidence, prediction == place, audit_rate, self.rule
            )
            if since_drift:
                cells, labels = zip(*since_drift, strict=True)
                frame = self.learner.frame(list(cells))
                self.train(frame, self.learner.source(frame), np.array(labels, np.int16))

    def walk(
        self,
        source: Source,
        labels: Any,
        first: int = 0,
        oracle: Callable[[int, Values], None] | None = None,
        rule: Any = None,
    ) -> Any:
        """Decide on the rows from `first` on, and return their verdicts.

        A row that is asked about is answered by its label, by the oracle where that is PAUSE, and
        not now where it is LATER.
        """
        auditor = self.auditor if rule is None else None
        rule = self.rule if rule is None else rule
        play = loop.play if self.is_compiled else loop.play.py_func
        log = np.empty(len(labels) - first, VERDICT)
        starts = range(first, len(labels), BLOCK_ROWS)
        for start in progress(starts, "blocks of rows") if len(starts) > 50 else starts:
            stop = min(start + BLOCK_ROWS, len(labels))
            rows, known, part = source(start, stop), labels[start:stop], log[start - first :]
            i = 0
            while i < len(known):
                ranking = self.ranking.reserve(len(known))
                learner = self.learner.tree if self.is_compiled else self.learner
                resumed, i = i, play(learner, rule, ranking, rows, known, part, i)
                if auditor:
                    auditor.recent.extend(
                        part["confidence"][resumed : min(i + 1, len(known))].tolist()
                    )
                if i < len(known) and known[i] >= 0:
                    self.learner.grow(rows, i)
                elif i < len(known) and oracle:
                    oracle(start + i, part[i].item())
                i += 1
        return log

    def decisions(self, log: Any, index: pd.Index) -> pd.DataFrame:
        """A log of verdicts as a table, with the user's own labels."""
        predictions = pd.Series(self.classes).reindex(log["prediction"].astype(int)).array
        columns = {"prediction": predictions, "confidence": log["confidence"], "ask": log["ask"]}
        return pd.DataFrame({**columns, "audit": log["audit_rate"] > 0}, index)

    def _place(self, label: Hashable) -> int:
        if label not in self.places:
            if len(self.classes) == MAX_CLASSES:
                raise ValueError(
                    f"there are over {MAX_CLASSES} classes: are the labels measurements?"
                )
            self.places[label] = len(self.classes)
            self.classes.append(label)
        return self.places[label]
