"""Our default learner: logistic regression and ensembles of trees, mixed by their merit."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from worthasking.features import Features, Floats
from worthasking.stream.refitting import DIGITS, Refitted

THREADS = ThreadpoolController()  # models this small are no faster on several threads
FEWEST_FOR_TREES = 50
MOST_CLASSES_FOR_BOOSTING = 20  # it grows trees for each class
OUTDATED = 3  # standard errors by which new rows alone must win, for the old to be dropped


class Members:
    """The line and the trees, fitted on the same rows."""

    def __init__(self, frame: pd.DataFrame, labels: Any, with_trees: bool) -> None:
        self.features = Features().fit(frame)
        matrix = self.features.transform(frame)
        self.reduced: Features | None = None
        self.trees: list[Any] = []
        with THREADS.limit(limits=1), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.line = _line(_tamed(matrix), labels, "text" in self.features.kinds.values())
            if with_trees and len(labels) >= FEWEST_FOR_TREES:
                if sparse.issparse(matrix):
                    self.reduced = Features(dense=True).fit(frame)
                    matrix = self.reduced.transform(frame)
                unfitted = _trees(len(labels), len(self.line.classes_))
                self.trees = [model.fit(matrix, labels) for model in unfitted]

    def predict(self, frame: pd.DataFrame, with_trees: bool = True) -> Floats:
        """The line's probabilities, then the trees'."""
        matrix = self.features.transform(frame)
        with THREADS.limit(limits=1):
            line = trees = self.line.predict_proba(_tamed(matrix))
            if self.trees and with_trees:
                matrix = self.reduced.transform(frame) if self.reduced else matrix
                # A tree would take a category that it has never seen for one that it has.
                is_new = (self.reduced or self.features).has_new_category(matrix)
                matrix = np.ascontiguousarray(matrix).clip(-1e30, 1e30)  # forests use float32
                trees = np.mean([_probabilities(model, matrix) for model in self.trees], axis=0)
                trees[is_new] = line[is_new]
        return np.array([line, trees])


def _line(matrix: Any, labels: Any, has_text: bool) -> LogisticRegression:
    """Fitted twice: the second time, a row whose label looks like noise counts for less."""
    line = LogisticRegression(C=10 if has_text else 1, warm_start=True).fit(matrix, labels)
    own = line.predict_proba(matrix)[np.arange(len(labels)), line.classes_.searchsorted(labels)]
    return line.fit(matrix, labels, own) if len(labels) >= FEWEST_FOR_TREES else line


def _trees(n_rows: int, n_classes: int) -> list[Any]:
    """Boosting ignores useless columns; a forest of full trees catches fine detail."""
    boosting = HistGradientBoostingClassifier(
        max_iter=30,
        learning_rate=0.3,
        max_leaf_nodes=int(np.clip(n_rows / 200, 8, 48)),
        min_samples_leaf=4,
        l2_regularization=0.3,
        early_stopping=False,
        random_state=0,
    )
    forest = ExtraTreesClassifier(
        15,
        criterion="entropy",
        max_features=0.7,
        min_samples_leaf=1 + n_rows * n_classes // 500_000,  # each node keeps a number per class
        random_state=0,
    )
    return [boosting, forest] if n_classes <= MOST_CLASSES_FOR_BOOSTING else [forest]


def _probabilities(model: Any, matrix: Floats) -> Floats:
    """A forest's own checks and scheduling take far longer than its trees do on a single row."""
    if not isinstance(model, ExtraTreesClassifier):
        return model.predict_proba(matrix)
    rows = matrix.astype(np.float32)
    return np.mean([tree.predict_proba(rows, check_input=False) for tree in model], axis=0)


def _lead(right: Any, other: Any) -> float:
    """How many standard errors one model's right answers are ahead of another's (McNemar)."""
    return (right.sum() - other.sum()) / np.sqrt(max(1, (right != other).sum()))


def _tamed(matrix: Any) -> Any:
    """Keeps an outlier from making the line certain."""
    return matrix.minimum(5).maximum(-5) if sparse.issparse(matrix) else matrix.clip(-5, 5)


class Blend(Refitted):
    """Mixes the members in the shares with least squared error on rows that they had not seen.

    Where the line is clearly right more often, it predicts alone: it is sharper, and far faster.
    """

    def forget(self) -> None:
        super().forget()
        self.trees_share, self.evidence = 0.0, np.zeros(4)
        self.rests_trees = False

    def fit(self, frame: pd.DataFrame, labels: Any) -> Members:
        return Members(frame, labels, not self.rests_trees)

    def predict(self, model: Members, frame: pd.DataFrame) -> Floats:
        return self._mixed(model.predict(frame, self.trees_share > 0))

    def out_of_fold(self, frame: pd.DataFrame, labels: Any) -> Floats:
        both = np.zeros((2, len(labels), len(self.classes)))
        for model, test in self.folds(frame, labels):
            both[:, test] = self._both(model, frame.iloc[test])
        self.weigh(both, labels)
        return self._mixed(both).round(DIGITS)

    def refit(self) -> None:
        members = self.model[0]
        self.rests_trees = False
        if members and self.n_new:
            frame, labels = (
                self.frame(self.rows[-self.n_new :]),
                np.array(self.labels[-self.n_new :]),
            )
            both = self._both(self.model, frame)
            if self.is_outdated(frame, labels, self._mixed(both).argmax(axis=1) == labels):
                del self.rows[: -self.n_new], self.labels[: -self.n_new]
            if members.trees:
                self.weigh(both, labels)
                self.rests_trees = self.trees_share == 0  # they try again at every other refit
        super().refit()

    def is_outdated(self, frame: pd.DataFrame, labels: Any, was_right: Any) -> bool:
        """Whether drift that is too slow for the audits to notice has made the old rows harmful.

        It has if a line from the first half of the new rows alone predicts their second half far
        better than the model did, and than a line that has the old rows too.
        """
        half = len(labels) // 2
        if half < FEWEST_FOR_TREES or len(set(labels[:half])) < 2:
            return False

        def is_right(rows: pd.DataFrame, known: Any) -> Any:
            line = Members(rows, known, with_trees=False)
            return line.line.classes_[line.predict(frame[half:])[0].argmax(axis=1)] == labels[half:]

        fresh, end = is_right(frame[:half], labels[:half]), half - len(labels)
        return _lead(fresh, was_right[half:]) > OUTDATED and (
            _lead(fresh, is_right(self.frame(self.rows[:end]), np.array(self.labels[:end])))
            > OUTDATED
        )

    def _both(self, model: tuple[Any, Any], frame: pd.DataFrame) -> Floats:
        members, seen = model
        both = np.zeros((2, len(frame), len(self.classes)))
        both[..., seen] = members.predict(frame) if members else 1
        return both

    def _mixed(self, both: Floats) -> Floats:
        return both[0] + self.trees_share * (both[1] - both[0])

    def weigh(self, both: Floats, labels: Any) -> None:
        """Set the trees' share from both members' probabilities for rows new to them."""
        if not len(labels):
            return
        miss, step = (labels[:, None] == np.arange(both.shape[2])) - both[0], both[1] - both[0]
        line, trees = both.argmax(axis=2) == labels
        news = (miss * step).sum(), (step * step).sum(), (line > trees).sum(), (trees > line).sum()
        self.evidence = 0.75 * self.evidence + news
        along, length, line_wins, trees_win = self.evidence
        is_linear = line_wins - trees_win > np.sqrt(line_wins + trees_win)
        self.trees_share = 0.0 if is_linear or not length else float(np.clip(along / length, 0, 1))
