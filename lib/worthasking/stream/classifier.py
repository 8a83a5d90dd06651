"""A classifier that decides when to ask, and learns from the answers whenever they come."""

from collections import OrderedDict
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from worthasking.features import as_frame, require_columns
from worthasking.stream.auditing import Estimate
from worthasking.stream.engine import PAPER_STRATEGIES, Engine, Settings
from worthasking.stream.learners import Values, check_sizes, is_missing
from worthasking.stream.loop import LATER

MAX_OPEN_QUESTIONS = 100_000  # an answer to an older one counts as volunteered
N_FIRST_QUESTIONS = 100  # a strategy of the paper that is given no training rows asks for these


class Decision(NamedTuple):
    """What was decided about a row. An audit is a random question about a confident prediction."""

    prediction: Any
    confidence: float
    ask: bool
    audit: bool


UNTRAINED = Decision(None, 0.0, True, False)


class InteractiveClassifier(Settings):
    """Predicts a row's class, or asks for it. Answers may come late, out of order or never.

    learner: `NaiveBayes()`, `HoeffdingTree()`, or a river or scikit-learn classifier or pipeline,
        which is copied. By default, a blend of boosting and logistic regression.
    strategy: "default", an `Audited` with other settings, or one of `PAPER_STRATEGIES`.
    beta, costs: the objective is EMIC with this β, or else (cost of an error, cost of a question).
    budget: the largest share of the rows so far that may have been asked about.
    confidence: a function from class probabilities to a number; by default their maximum.

    >>> classifier = InteractiveClassifier()
    >>> classifier.decide_one({"size": 5.0})
    Decision(prediction=None, confidence=0.0, ask=True, audit=False)
    >>> for size, label in [(5.0, "large"), (0.0, "small"), (6.0, "large"), (0.0, "small")]:
    ...     classifier.learn_one({"size": size}, label)
    >>> classifier.decide_one({"size": 0.5}).prediction
    'small'
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        self.engine: Engine | None = None
        self.columns: list[Hashable] = []
        self._early: list[tuple[Values, Hashable]] = []  # answers that came before any training
        self._n_needed = 0  # of those, to begin
        self._questions: OrderedDict[Values, list[Values]] = OrderedDict()

    @property
    def threshold(self) -> float:
        """Rows with a lower confidence are asked about."""
        return float(self.engine.rule["threshold"][0]) if self.engine else np.inf

    @property
    def accuracy_estimate(self) -> Estimate:
        """The accuracy on the rows decided alone, from the audits, with a 95% interval."""
        return self.engine.auditor.estimate() if self.engine and self.engine.auditor else Estimate()

    @property
    def drifts(self) -> list[int]:
        """How many rows had been decided each time that drift made it start afresh."""
        return self.engine.auditor.drifts if self.engine and self.engine.auditor else []

    def fit(self, X: Any, y: Any) -> Self:
        """Start afresh from the rows that have a label. A `category` column declares its values."""
        frame, labels = labelled_table(X, y)
        given = labels.notna().to_numpy()
        engine = Engine(self.settings(), frame, labels[given])
        if given.any() or engine.auditor:
            rows = frame[given]
            engine.train(rows, engine.learner.source(rows), engine.codes(labels[given]))
            self.adopt(engine)
        return self

    def settings(self) -> Settings:
        """The choices that it was made with."""
        return Settings(**{name: getattr(self, name) for name in Settings.__dataclass_fields__})

    def adopt(self, engine: Engine) -> None:
        """Go on from a trained engine, such as that of a replay."""
        self.engine, self.columns = engine, engine.columns
        self._early, self._questions = [], OrderedDict()

    def decide_one(self, x: Any) -> Decision:
        """Decide on a row: a mapping from column to value, or a sequence of values."""
        values = self._values(x)
        engine = self.engine or self._begin(pd.DataFrame([values], columns=self.columns))
        if not engine:
            return UNTRAINED
        confidence, _, audit_rate, prediction, ask = verdict = engine.decide(values)
        if ask:
            self._open_question(values, verdict)
        label = engine.classes[prediction] if prediction >= 0 else None
        return Decision(label, confidence, ask, audit_rate > 0)

    def decide_many(self, X: Any) -> pd.DataFrame:
        """Decide on each row of a table in turn: a `Decision` a row, under the table's index."""
        frame = self._aligned(as_frame(X))
        engine = self.engine or self._begin(frame)
        if not engine:
            return pd.DataFrame([UNTRAINED] * len(frame), frame.index, Decision._fields)
        log = engine.walk(engine.learner.source(frame), np.full(len(frame), LATER, np.int16))
        asked = np.flatnonzero(log["ask"])[-MAX_OPEN_QUESTIONS:]
        rows = frame.iloc[asked].itertuples(index=False, name=None)
        for values, verdict in zip(rows, log[asked].tolist(), strict=True):
            self._open_question(values, verdict)
        return engine.decisions(log, frame.index)

    def predict_proba_many(self, X: Any) -> pd.DataFrame:
        """Each class's probability for each row, which decides nothing."""
        frame = self._aligned(as_frame(X))
        engine = self.engine or self._begin(frame)
        if not engine:
            return pd.DataFrame(index=frame.index)
        rows = engine.learner.source(frame)(0, len(frame))
        found = [engine.learner.probabilities(rows, i) for i in range(len(frame))]
        shape = len(frame), len(engine.classes)
        return pd.DataFrame(np.reshape(found, shape), frame.index, engine.classes)

    def learn_one(self, x: Any, y: Hashable) -> None:
        """Take a row's label. An answer is matched to its question by the row's values."""
        if is_missing(y):
            raise ValueError("an answer needs a label")
        values = self._values(x)
        if not self.engine:
            check_sizes(self.columns, values)
            self._early.append((values, y))
            return
        waiting = self._questions.get(key := _key(values)) if self._questions else None
        self.engine.answer(values, y, waiting[0] if waiting else None)
        if waiting:
            del waiting[0]
            if not waiting:
                del self._questions[key]

    def learn_many(self, X: Any, y: Any) -> None:
        """Take the labels of a table's rows, except missing ones. A first table is `fit`."""
        frame, labels = labelled_table(X, y)
        if not (self.engine or self._early):
            self.fit(frame, labels)
            return
        frame = self._aligned(frame)
        if self.engine:
            self.engine.learner.source(frame)(0, len(frame))  # refuses a bad cell before any row
        for values, label in zip(frame.itertuples(False, None), labels.tolist(), strict=True):
            if not is_missing(label):
                self.learn_one(values, label)

    def _begin(self, sample: pd.DataFrame) -> Engine | None:
        """Train on the answers so far, once there are enough of them."""
        if not self._early and self.strategy in PAPER_STRATEGIES:
            self._n_needed = N_FIRST_QUESTIONS
        if self._early and len(self._early) >= self._n_needed:
            rows, labels = zip(*self._early, strict=True)
            self.fit(pd.DataFrame(list(rows), columns=self.columns), list(labels))
        elif not self._n_needed:
            self.fit(sample, [None] * len(sample))
        return self.engine

    def _values(self, x: Any) -> Values:
        if isinstance(x, dict | Mapping | pd.Series):
            self.columns = self.columns or list(x.keys())
            try:
                return tuple(map(x.__getitem__, self.columns))
            except KeyError:
                require_columns(x, self.columns)
                raise
        self.columns = self.columns or list(range(len(x)))
        if len(x) != len(self.columns):
            raise ValueError(f"a row should have {len(self.columns)} values, not {len(x)}")
        return tuple(x)

    def _aligned(self, frame: pd.DataFrame) -> pd.DataFrame:
        self.columns = self.columns or frame.columns.tolist()
        if frame.columns.equals(pd.RangeIndex(len(self.columns))):  # an array goes by position
            return frame.set_axis(self.columns, axis="columns")
        require_columns(frame.columns, self.columns)
        return frame[self.columns]

    def _open_question(self, values: Values, verdict: Values) -> None:
        waiting = self._questions.setdefault(_key(values), [])
        if len(waiting) < MAX_OPEN_QUESTIONS:
            waiting.append(verdict)
        if len(self._questions) > MAX_OPEN_QUESTIONS:
            self._questions.popitem(last=False)


def _key(values: Values) -> Values:
    return tuple([None if is_missing(value) else value for value in values])


def labelled_table(X: Any, y: Any) -> tuple[pd.DataFrame, pd.Series]:
    """Rows and their labels, which are paired by position whatever their indexes.

    >>> labelled_table([[1], [2]], ["a"])
    Traceback (most recent call last):
    ValueError: there are 2 rows but 1 labels
    """
    frame, labels = as_frame(X), y if isinstance(y, pd.Series) else pd.Series(y)
    if len(frame) != len(labels):
        raise ValueError(f"there are {len(frame)} rows but {len(labels)} labels")
    if frame.columns.empty:
        raise ValueError("the rows have no columns")
    if isinstance(y, list) and labels.hasnans:  # keeps [2, None] from turning into floats
        labels = pd.Series(y, dtype=object)
    return frame, labels
