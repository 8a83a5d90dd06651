"""How many labels to buy in the next round, and when to stop."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from worthasking.features import Floats
from worthasking.pool.auc import auc_of_codes, class_scores
from worthasking.pool.inputs import UNLABELLED, Ints, encoder, label_codes, require_positive
from worthasking.pool.parzen import best_sigma

FEWEST_LABELS = 20  # with fewer, the advice is always to go on
SAMPLE = 1_000  # rows on which models are compared


class Advice(NamedTuple):
    """Whether to stop, and a cautious guess at the AUC that all the other labels would add."""

    stop: bool
    gap: float


def stopping_advice(
    X: Any, y: Any, classifier: Any = None, tolerance: float = 0.01, seed: int = 0
) -> Advice:
    """Whether more labels would add less than `tolerance` to the AUC. It needs no test rows.

    `y` is missing where unlabelled. `classifier` is any scikit-learn classifier with probabilities,
    a Parzen window by default; it is given encoded rows. The advice rests on models that learn half
    of the labels: how well they rank the other half, and the pool as the whole model predicts it.

    >>> stopping_advice([[0], [1], [2]], ["a", None, "b"]).stop
    False
    """
    require_positive("tolerance", tolerance)
    codes, classes = label_codes(y, len(X))
    labelled = np.flatnonzero(codes != UNLABELLED)
    if len(labelled) == len(codes):
        return Advice(True, 0.0)
    if len(labelled) < FEWEST_LABELS or len(classes) < 2:
        return Advice(False, 0.5)
    rng, encode = np.random.default_rng(seed), encoder(X)
    points, known = encode(X, labelled), codes[labelled]
    sample = encode(X, rng.choice(len(codes), min(len(codes), SAMPLE), replace=False))
    if classifier is None:
        classifier = best_sigma(points, known)
    whole = class_scores(classifier, points, known, sample, len(classes))
    predicted = whole.argmax(axis=0)
    if len(set(predicted)) < 2:  # a rare class never wins, so take the rows where it comes nearest
        predicted = (whole - whole.mean(axis=1, keepdims=True)).argmax(axis=0)
    scored = np.sort(rng.permutation(len(known))[:SAMPLE])
    instability, error = [], []
    for _ in range(2):
        order = rng.permutation(len(known))
        is_first = np.isin(np.arange(len(known)), order[np.argsort(known[order], stable=True)][::2])
        held_out = np.zeros((len(classes), len(scored)))
        for half in (is_first, ~is_first):
            rows = np.concatenate([sample, points[scored[~half[scored]]]])
            scores = class_scores(classifier, points[half], known[half], rows, len(classes))
            held_out[:, ~half[scored]] = scores[:, len(sample) :]
            instability.append(_shortfall(predicted, scores[:, : len(sample)]))
        error.append(_shortfall(known[scored], held_out))
    # What is left to learn shrinks with the share of the pool still unlabelled, and luck with the
    # labels bought. The factors were fitted on the tuning tables (docs/pools.md).
    left, n_labels = 1 - len(known) / len(codes), len(known)
    to_learn = np.mean(instability) * left
    luck = 0.5 * np.sqrt(np.mean(error) * left / n_labels) + 0.25 * left / n_labels
    return Advice(bool(to_learn + luck < tolerance), float(to_learn + luck))


def _shortfall(codes: Ints, scores: Floats) -> float:
    """How far the AUC is below 1. With one class only, nothing speaks for the scores."""
    return max(1 - auc_of_codes(codes, scores), 0) if len(set(codes)) > 1 else 0.5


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
        require_positive("label_cost", self.label_cost)
        if not 0 <= self.round_cost < np.inf:
            raise ValueError(f"round_cost should be a number from 0, not {self.round_cost!r}")

    def cost(self, n_labels: Any, n_rounds: Any) -> Any:
        """What so many labels cost, bought in so many rounds."""
        return self.label_cost * n_labels + self.round_cost * n_rounds

    def batch_size(self, X: Any, y: Any) -> int:
        """How many labels to buy next. `y` is missing where unlabelled.

        If m more labels are needed, batches of b cost m / b rounds and overshoot by about b / 2
        labels, so the best b grows with the root of m × round_cost / label_cost. Nobody knows m;
        the longer the labelling has gone on, and the larger the pool, the larger m tends to be.

        >>> PurchasePlan(label_cost=1, round_cost=10).batch_size(np.zeros((400, 1)), [None] * 400)
        22
        """
        n_left = np.count_nonzero(label_codes(y, len(X))[0] == UNLABELLED)
        needed = len(X) - n_left + 2.5 * np.sqrt(len(X))
        size = max(np.sqrt(needed * self.round_cost / self.label_cost), 1)
        return int(n_left if n_left < 1.5 * size else round(size))  # no round for a small remainder
