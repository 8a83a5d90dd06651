"""How many labels to buy in the next round, and when to stop."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from worthasking.pool.auc import weighted_auc
from worthasking.pool.inputs import UNLABELLED, encoder, label_codes
from worthasking.pool.parzen import ParzenWindow


class Advice(NamedTuple):
    """Whether to stop, and the AUC that labelling all the rest might still add."""

    stop: bool
    gap: float


def stopping_advice(
    X: Any, y: Any, classifier: Any = None, tolerance: float = 0.01, seed: int = 0
) -> Advice:
    """Whether more labels would add less than `tolerance` to the AUC. It needs no test rows.

    `y` is missing where unlabelled. `classifier` is any scikit-learn classifier with probabilities,
    a Parzen window by default; it is given encoded rows.

    >>> stopping_advice([[0], [1], [2]], ["a", None, "b"]).stop
    False
    """
    codes, classes = label_codes(y, len(X))
    rng = np.random.default_rng(seed)
    labelled = rng.permutation(np.flatnonzero(codes != UNLABELLED))
    if len(labelled) == len(codes):
        return Advice(True, 0.0)
    if len(labelled) < 20 or len(classes) < 2:
        return Advice(False, 0.5)
    encode = encoder(X)
    points, known = encode(X, labelled), codes[labelled]
    sample = encode(X, rng.permutation(len(codes))[:1_000])
    model = ParzenWindow() if classifier is None else clone(classifier)
    predicted = model.fit(points, known).predict(sample)
    if len(set(predicted)) < 2 or len(set(known[::2])) < 2:
        return Advice(False, 0.5)
    model.fit(points[::2], known[::2])
    gap = 1 - weighted_auc(predicted, model.predict_proba(sample), model.classes_)
    return Advice(gap < tolerance, gap)


@dataclass(frozen=True)
class PurchasePlan:
    """A batch size that follows the costs of a label and of a round (the wait, the set-up).

    Pass it as the `batch_size` of `next_batch` or `learning_curve`.

    >>> PurchasePlan(label_cost=1, round_cost=10).cost(n_labels=50, n_rounds=2)
    70
    """

    label_cost: float = 1
    round_cost: float = 10

    def __post_init__(self) -> None:
        if not 0 < self.label_cost < np.inf:
            raise ValueError(f"label_cost should be a number above 0, not {self.label_cost!r}")
        if not 0 <= self.round_cost < np.inf:
            raise ValueError(f"round_cost should be a number from 0, not {self.round_cost!r}")

    def cost(self, n_labels: Any, n_rounds: Any) -> Any:
        """What so many labels cost, bought in so many rounds."""
        return self.label_cost * n_labels + self.round_cost * n_rounds

    def batch_size(self, X: Any, y: Any, seed: int = 0) -> int:
        """How many labels to buy next. `y` is missing where unlabelled."""
        n_labels = np.count_nonzero(label_codes(y, len(X))[0] != UNLABELLED)
        size = np.sqrt(2 * self.round_cost / self.label_cost * max(n_labels, 40))
        return int(min(max(round(size), 1), len(X) - n_labels))
