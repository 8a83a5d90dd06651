"""Our default strategy: a threshold that can move both ways, random audits, and a watch for drift."""

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from worthasking.features import Floats
from worthasking.stream.measures import emic

N_RECENT = 2_000  # confidences that stand for the rows to come
N_ANSWERS = 1_500  # answers that say how often each confidence is right
N_ONE_CLASS = 2_000  # answers of one class after which it stops asking about every row
CHECK_RATE, CHECK_AUDITS, CHECK_LEVEL = 0.5, 60, 1e-3


@dataclass(frozen=True)
class Audited:
    """The settings of the default strategy.

    audit_rate: the share of confident predictions that are asked about all the same.
    curiosity: with n labels, it asks about at least the least sure `curiosity / n` of the rows.
    restarts: whether to start afresh when the audits show drift.

    >>> Audited(restarts=False).audit_rate
    0.01
    """

    audit_rate: float = 0.01
    curiosity: float = 60
    restarts: bool = True

    def __post_init__(self) -> None:
        if not (0 <= self.audit_rate < 1 and self.curiosity >= 0):
            raise ValueError("audit_rate should be from 0 to below 1, and curiosity 0 or more")


class Estimate(NamedTuple):
    """An accuracy, the ends of its 95% interval, and the number of audits behind it."""

    accuracy: float = np.nan
    low: float = 0.0
    high: float = 1.0
    n_audits: int = 0


class Auditor:
    """Sets a rule's threshold and audit rate from the answers."""

    def __init__(
        self, settings: Audited, beta: float, costs: tuple[float, float] | None, budget: float
    ) -> None:
        self.settings, self.beta, self.costs, self.budget = settings, beta, costs, budget
        self.drifts: list[int] = []
        self.n_audits, self.weight, self.squared_weight, self.right_weight = 0, 0.0, 0.0, 0.0

    def start(self, confidence: Floats, correct: Any, labels: Any, rule: Any) -> None:
        """Begin from training rows, each judged by a model that had not seen it."""
        from river.drift import PageHinkley  # half a second that the paper's strategies are spared

        self.recent = deque(confidence.tolist(), N_RECENT)
        self.answers = deque(confidence.tolist(), N_ANSWERS), deque(correct.tolist(), N_ANSWERS)
        self.n_labels, self.n_since_move, self.seen = len(labels), 0, set(labels.tolist())
        self.detector = PageHinkley(min_instances=5, delta=DELTA, threshold=PH, mode="up")
        self.suspects: list[Any] | None = None  # the rows answered since an alarm
        self.surprises: list[tuple[float, bool]] = []  # for their audits: chance of error, error
        self.curve: tuple[Floats, Floats] = (np.zeros(1), np.zeros(1))
        self._move(rule)

    def review(
        self, row: tuple[Any, int], confidence: float, correct: bool, audit_rate: float, rule: Any
    ) -> list[Any] | None:
        """Take an answer. If it confirms drift, return the rows to start afresh from."""
        self.n_labels, self.n_since_move = self.n_labels + 1, self.n_since_move + 1
        self.seen.add(row[1])
        if audit_rate > 0:
            weight = (1 - audit_rate) / audit_rate  # the unasked rows that it stands for
            self.n_audits, self.weight = self.n_audits + 1, self.weight + weight
            self.squared_weight += weight * weight
            self.right_weight += weight * correct
        self.answers[0].append(confidence)
        self.answers[1].append(correct)
        expected = 1 - float(np.interp(confidence, *self.curve))
        if self.suspects is not None:
            self.suspects.append(row)
            if audit_rate > 0:
                self.surprises.append((expected, not correct))
            if len(self.surprises) >= CHECK_AUDITS or len(self.suspects) >= 10 * CHECK_AUDITS:
                return self._end_check(rule)
            return None
        if self.settings.restarts and (audit_rate > 0 or FEED_ALL):
            self.detector.update((not correct) - expected)
            if self.detector.drift_detected:
                self.suspects = [row]
                self._move(rule, refit=False)
                return None
        if self.n_since_move >= min(50, self.n_labels / 20):
            self._move(rule)
        return None

    def estimate(self) -> Estimate:
        """Audits weighted by their inverse chance, with Wilson's interval for their effective size."""
        if not self.n_audits:
            return Estimate()
        share, n, z = self.right_weight / self.weight, self.weight**2 / self.squared_weight, 1.96
        middle = (n * share + z * z / 2) / (n + z * z)
        margin = z * max(0, n * share * (1 - share) + z * z / 4) ** 0.5 / (n + z * z)
        return Estimate(share, max(0.0, middle - margin), min(1.0, middle + margin), self.n_audits)

    def _end_check(self, rule: Any) -> list[Any] | None:
        from scipy.special import bdtrc

        rows, surprises, self.suspects, self.surprises = self.suspects, self.surprises, None, []
        if surprises:
            expected, wrong = np.array(surprises).T
            chance = max(expected.mean(), FLOOR)
            if bdtrc(wrong.sum() - 1, len(wrong), chance) < CHECK_LEVEL:
                self.drifts.append(int(rule["n_decided"][0]))
                return rows
        self._move(rule)
        return None

    def _move(self, rule: Any, refit: bool = True) -> None:
        self.n_since_move = 0
        audit_rate = self.settings.audit_rate if self.suspects is None else CHECK_RATE
        rule["audit_rate"] = audit_rate = min(audit_rate, self.budget / (4 if self.suspects is None else 2))
        if refit and self.n_labels:
            self.curve = calibration(*map(np.array, self.answers))
        least = self.settings.curiosity / max(self.n_labels, 1)
        if least >= 1 or not self.recent or (len(self.seen) < 2 and self.n_labels < N_ONE_CLASS):
            rule["threshold"] = np.inf
            return
        recent = np.sort(np.array(self.recent))
        n = len(recent)
        n_asked = np.arange(n + 1)
        right = np.append(np.interp(recent, *self.curve)[::-1].cumsum()[::-1], 0)
        wrong = n - n_asked - right
        if self.costs:
            merit = -(self.costs[0] * wrong + self.costs[1] * n_asked)
        else:
            merit = emic(right, wrong, n_asked, self.beta)
        best = max(int(merit.argmax()), int(least * n))
        if self.budget < 1:
            best = min(best, int((self.budget - audit_rate) * n))
        rule["threshold"] = recent[best] if best < n else np.inf


DELTA, PH, FEED_ALL, FLOOR = 0.05, 3.0, False, 0.02


def calibration(confidence: Floats, correct: Any) -> tuple[Floats, Floats]:
    """Points of the rising curve that best says how often each confidence is right.

    >>> calibration(np.array([0.6, 0.7, 0.8, 0.9]), np.array([False, True, False, True]))
    (array([0.6 , 0.75, 0.9 ]), array([0. , 0.5, 1. ]))
    """
    from scipy.optimize import isotonic_regression

    values, place, counts = np.unique(confidence, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(place, correct) / counts, weights=counts)
    starts = fit.blocks[:-1]
    return np.add.reduceat(values * counts, starts) / fit.weights, fit.x[starts]
