"""Batch learners on a stream: they keep the labelled rows, and are refitted as those grow."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline

from worthasking.features import Features, Floats, numbers
from worthasking.stream.learners import Learner, Source, Values, check_sizes
from worthasking.stream.loop import VERDICT

GROWTH = 1.4  # refitting when the labels have grown by a factor keeps the total cost linear
MEMORY = 20_000  # the latest labelled rows that are kept, or as many as it was trained on
N_FOLDS = 3
DIGITS = 12  # a row gets the same probabilities alone as in a table, despite rounding


@dataclass
class Block:
    """Some rows, and what one fit of the model predicts for those from `start` on."""

    rows: Any  # a DataFrame, or one row's values
    model: Any = None
    start: int = 0
    probabilities: Any = ()
    verdicts: Any = ()


class Refitted(Learner):
    """The schedule and the memory. A subclass says how to fit and how to predict."""

    fewest_rows = 1  # to fit on, when starting from no labels

    @abstractmethod
    def fit(self, frame: pd.DataFrame, labels: Any) -> Any:
        """A new model of rows that have two classes or more."""

    @abstractmethod
    def predict(self, model: Any, frame: pd.DataFrame) -> Floats:
        """The probabilities of the classes that the model was fitted on, in order of place."""

    def forget(self) -> None:
        self.memory, self.n_new = MEMORY, 0
        self.rows: list[Values] = []
        self.labels: list[int] = []
        self.model: tuple[Any, Any] = (None, np.zeros(0, int))  # and the classes it has seen
        self.n_fitted = 0

    def source(self, frame: pd.DataFrame) -> Source:
        for _, column in frame.select_dtypes("floating").items():
            numbers(column)
        return lambda start, stop: Block(frame.iloc[start:stop])

    def encode(self, values: Values) -> Block:
        check_sizes(self.columns, values)
        return Block(values)

    def train(self, frame: pd.DataFrame, labels: Any) -> Any:
        """Fit on the training rows, and judge each by a model that has not seen it."""
        self.rows = list(frame.itertuples(index=False, name=None))
        self.labels, self.memory = labels.tolist(), max(MEMORY, len(labels))
        verdicts = self._verdicts(self.out_of_fold(frame, labels))
        self.refit()
        return verdicts

    def out_of_fold(self, frame: pd.DataFrame, labels: Any) -> Floats:
        """Each row's probabilities from a model fitted on the other folds."""
        probabilities = np.zeros((len(labels), len(self.classes)))
        for model, test in self.folds(frame, labels):
            probabilities[test] = self._predict(model, frame.iloc[test])
        return probabilities

    def folds(self, frame: pd.DataFrame, labels: Any) -> Iterator[tuple[Any, Any]]:
        """Models, each with the positions of the rows that it was not fitted on."""
        if len(labels) >= max(N_FOLDS, self.fewest_rows):
            for train, test in KFold(N_FOLDS, shuffle=True, random_state=0).split(labels):
                yield self._fit(frame.iloc[train], labels[train]), test

    def learn(self, rows: Block, i: int, label: int) -> None:
        self.rows.append(rows.rows)
        self.labels.append(label)
        self.n_new += 1
        fitted, seen = self.model
        is_second_class = fitted is None and label not in seen
        is_due = is_second_class or self.n_new >= (GROWTH - 1) * self.n_fitted
        if is_due and len(self.labels) >= self.fewest_rows:
            self.refit()

    def refit(self) -> None:
        """Fit on the rows in memory."""
        del self.rows[: -self.memory], self.labels[: -self.memory]
        self.model = self._fit(self.frame(self.rows), np.array(self.labels, int))
        self.n_fitted, self.n_new = len(self.labels), 0

    def probabilities(self, rows: Block, i: int) -> Floats:
        if rows.model is not self.model or not 0 <= i - rows.start < len(rows.probabilities):
            ahead = slice(i, i + 100 + 4 * self.n_fitted)  # a refit wastes what lies beyond it
            is_one = isinstance(rows.rows, tuple)
            frame = self.frame([rows.rows]) if is_one else rows.rows.iloc[ahead]
            rows.model, rows.start, rows.probabilities = (
                self.model,
                i,
                self._predict(self.model, frame),
            )
            rows.verdicts = self._verdicts(rows.probabilities)
        return rows.probabilities[i - rows.start]

    def judge(self, rows: Block, log: Any, start: int, stop: int) -> int:
        self.probabilities(rows, start)
        known = rows.verdicts[start - rows.start :][: max(stop - start, 256)]
        log[start : start + len(known)] = known
        return start + len(known)

    def _fit(self, frame: pd.DataFrame, labels: Any) -> tuple[Any, Any]:
        seen = np.unique(labels)
        return self.fit(frame, labels) if len(seen) > 1 else None, seen

    def _predict(self, model: tuple[Any, Any], frame: pd.DataFrame) -> Floats:
        fitted, seen = model
        probabilities = np.zeros((len(frame), len(self.classes)))
        probabilities[:, seen] = 1 if fitted is None else self.predict(fitted, frame)
        return probabilities.round(DIGITS)

    def _verdicts(self, probabilities: Floats) -> Any:
        log = np.zeros(len(probabilities), VERDICT)
        if self.confidence or not probabilities.size:
            log[["prediction", "confidence"]] = [self.verdict(row) for row in probabilities]
        else:
            log["prediction"], log["confidence"] = probabilities.argmax(1), probabilities.max(1)
        return log


class ScikitLearner(Refitted):
    """Any scikit-learn classifier or pipeline.

    A pipeline gets the table as it is. A bare classifier gets it through `Features`, unless the
    table is all numbers with no empty cell.
    """

    fewest_rows = 20

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        parts = [estimator, *estimator.get_params().values()]
        self.is_pipeline = any(isinstance(part, Pipeline) for part in parts)
        starts_pipeline = estimator[0] if isinstance(estimator, Pipeline) else None
        self.reads_documents = hasattr(starts_pipeline, "build_analyzer")  # a text vectorizer

    def fit(self, frame: pd.DataFrame, labels: Any) -> Any:
        is_plain = all(d.kind in "biuf" for d in frame.dtypes) and frame.notna().all(axis=None)
        features = None if self.is_pipeline or is_plain else Features(dense=True).fit(frame)
        estimator = clone(self.estimator)
        unseeded = [
            k for k, v in estimator.get_params().items() if "random_state" in k and v is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, 0))
        names = np.array(self.classes)
        estimator.fit(self._inputs(features, frame), names[labels])
        return features, estimator, np.searchsorted(estimator.classes_, names[np.unique(labels)])

    def predict(self, model: Any, frame: pd.DataFrame) -> Floats:
        features, estimator, order = model
        inputs = self._inputs(features, frame)
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(inputs)[:, order]
        if not hasattr(estimator, "decision_function"):
            return estimator.predict(inputs)[:, None] == estimator.classes_[order]
        scores = estimator.decision_function(inputs)
        found = softmax(scores, axis=1) if scores.ndim == 2 else expit(np.outer(scores, [-1, 1]))
        return found[:, order]

    def _inputs(self, features: Features | None, frame: pd.DataFrame) -> Any:
        if self.reads_documents:
            return frame.iloc[:, 0].fillna("")
        return features.transform(frame) if features else frame
