"""Our default learner: boosted trees and logistic regression, mixed by how well each predicts."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from worthasking.features import Features, Floats
from worthasking.stream.refitting import Refitted

THREADS = ThreadpoolController()  # models this small run slower on several threads
OPTS = dict(max_iter=40, learning_rate=0.2, max_leaf_nodes=16, min_samples_leaf=10, l2_regularization=1.0)
STACK = True
FEWEST_FOR_TREES = 50


class Members:
    """The two models, fitted on the same rows."""

    def __init__(self, frame: pd.DataFrame, labels: Any, with_trees: bool) -> None:
        self.features = Features().fit(frame)
        matrix = self.features.transform(frame)
        self.reduced = Features(dense=True).fit(frame) if sparse.issparse(matrix) else None
        self.trees = None
        with THREADS.limit(limits=1), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.line = LogisticRegression(C=10 if self.reduced else 1).fit(_clipped(matrix), labels)
            if with_trees and len(labels) >= FEWEST_FOR_TREES:
                trees = HistGradientBoostingClassifier(early_stopping=False, random_state=0, **OPTS)
                self.trees = trees.fit(self._for_trees(frame, matrix), labels)

    def _for_trees(self, frame: pd.DataFrame, matrix: Any) -> Floats:
        if self.reduced:
            return self.reduced.transform(frame)
        if STACK:
            return np.column_stack([matrix, self.line.decision_function(_clipped(matrix))])
        return matrix

    def predict(self, frame: pd.DataFrame, with_trees: bool = True) -> Floats:
        """The probabilities from the line, and those from the trees."""
        matrix = self.features.transform(frame)
        with THREADS.limit(limits=1):
            line = trees = self.line.predict_proba(_clipped(matrix))
            if self.trees and with_trees:
                trees = self.trees.predict_proba(self._for_trees(frame, matrix))
        return np.array([line, trees])


def _clipped(matrix: Any) -> Any:
    return matrix if sparse.issparse(matrix) else matrix.clip(-5, 5)


class Blend(Refitted):
    """Gives each member the share that suits the rows that it had not been fitted on."""

    def forget(self) -> None:
        super().forget()
        self.trees_share = 0.0
        self.held_out = np.zeros((2, 0))  # each member's probability of the true class

    def fit(self, frame: pd.DataFrame, labels: Any) -> Members:
        return Members(frame, labels, True)

    def predict(self, model: Members, frame: pd.DataFrame) -> Floats:
        line, trees = model.predict(frame, self.trees_share > 0)
        return line + self.trees_share * (trees - line)

    def out_of_fold(self, frame: pd.DataFrame, labels: Any) -> Floats:
        both = np.zeros((2, len(labels), len(self.classes)))
        for (members, seen), test in self.folds(frame, labels):
            both[np.ix_([0, 1], test, seen)] = members.predict(frame.iloc[test]) if members else 1
        self._weigh(both, labels)
        return (both[0] + self.trees_share * (both[1] - both[0])).round(12)

    def refit(self) -> None:
        members, seen = self.model
        if members and self.n_new:
            both = np.zeros((2, self.n_new, len(self.classes)))
            both[:, :, seen] = members.predict(self.frame(self.rows[-self.n_new :]))
            self._weigh(both, np.array(self.labels[-self.n_new :]))
        super().refit()

    def _weigh(self, both: Floats, labels: Any) -> None:
        errors = both - np.eye(both.shape[2])[labels]
        line, gap = errors[0], errors[1] - errors[0]
        terms = np.array([-(line * gap).sum(axis=1), (gap * gap).sum(axis=1)])
        self.held_out = np.hstack([self.held_out, terms])[:, -max(len(labels), 500) :]
        share = self.held_out[0].sum() / max(self.held_out[1].sum(), 1e-12)
        self.trees_share = 0.0 if share < CUT else min(share, 1.0)


CUT = 0.25
