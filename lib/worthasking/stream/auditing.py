"""Our default strategy: a threshold that moves both ways, curiosity, audits and restarts."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from worthasking.features import Floats
from worthasking.stream.drift import DriftWatch
from worthasking.stream.measures import emic

N_RECENT = 2_000  # confidences that stand for the rows to come
N_ANSWERS = 1_500  # answers that say how often each confidence is right
N_ONE_CLASS = 2_000  # answers of a single class, after which it stops asking about every row
SPEND_OVER = 500  # the rows over which it spends what it has saved of its budget
CHECK_RATE = 0.5  # the audit rate while drift is suspected
# With n labels, curiosity asks about c / n of the rows, where c lies between these two.
LEAST_CURIOUS, MOST_CURIOUS = 35, 1_500
KEENNESS, GROWN_UP = 1_300_000, 24_000


@dataclass(frozen=True)
class Audited:
    """The settings of the default strategy.

    audit_rate: the share of confident predictions that are asked about all the same.
    curiosity: how keenly it asks about rows for what they teach; 0 is never.
    restarts: whether to start afresh when the audits show drift.

    >>> Audited(restarts=False)
    Audited(audit_rate=0.005, curiosity=1.0, restarts=False)
    """

    audit_rate: float = 0.005
    curiosity: float = 1.0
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
        self.audits = np.zeros(4)  # their number, weight, squared weight and weight when right

    def start(self, confidence: Floats, correct: Any, labels: Any, rule: Any) -> None:
        """Begin from training rows, each judged by a model that had not seen it."""
        self.recent = deque(confidence.tolist(), N_RECENT)
        self.answers = deque(confidence.tolist(), N_ANSWERS), deque(correct.tolist(), N_ANSWERS)
        self.n_labels, self.seen = len(labels), set(labels.tolist())
        self.started_at, self.watch = int(rule["n_decided"][0]), DriftWatch()
        self.curve: tuple[Floats, Floats] = (np.zeros(1), np.zeros(1))
        self._move(rule)

    def review(
        self, row: tuple[Any, int], confidence: float, correct: bool, audit_rate: float, rule: Any
    ) -> list[tuple[Any, int]]:
        """Take an answer. If it confirms drift, return the rows to start afresh from."""
        self.n_labels += 1
        self.seen.add(row[1])
        self.answers[0].append(confidence)
        self.answers[1].append(correct)
        was_suspicious = self.watch.suspects is not None
        self.watch.keep(row)
        if audit_rate > 0:
            weight = (1 - audit_rate) / audit_rate  # the unasked rows that it stands for
            self.audits += (1, weight, weight * weight, weight * correct)
            expected = 1 - float(np.interp(confidence, *self.curve))
            if self.settings.restarts and (since := self.watch.audit(row, not correct, expected)):
                self.drifts.append(int(rule["n_decided"][0]))
                return since
        if self.n_labels >= self.next_move or was_suspicious != (self.watch.suspects is not None):
            self._move(rule)
        return []

    def estimate(self) -> Estimate:
        """The audits' weighted mean, with Wilson's interval for their effective number."""
        n_audits, weight, squared_weight, right_weight = self.audits.tolist()
        if not n_audits:
            return Estimate()
        share, n, z = right_weight / weight, weight**2 / squared_weight, 1.96
        middle = (n * share + z * z / 2) / (n + z * z)
        margin = z * math.sqrt(n * share * (1 - share) + z * z / 4) / (n + z * z)
        return Estimate(share, max(0, middle - margin), min(1, middle + margin), int(n_audits))

    def _move(self, rule: Any) -> None:
        self.next_move = self.n_labels + min(50, self.n_labels // 20)
        if self.watch.suspects is None:
            rule["audit_rate"] = min(self.settings.audit_rate, self.budget / 4)
            self.curve = calibration(*map(np.array, self.answers)) if self.n_labels else self.curve
        else:
            rule["audit_rate"] = min(CHECK_RATE, self.budget / 2)
        knows_one_class = len(self.seen) < 2 and self.n_labels < N_ONE_CLASS
        if self.n_labels < 30 or knows_one_class or not self.recent:
            rule["threshold"] = np.inf
            return
        # Item k of `right` and `wrong` is what to expect of asking about the k least sure rows.
        recent = np.sort(np.array(self.recent))
        n, asked = len(recent), np.arange(len(recent) + 1)
        right = np.append(np.interp(recent, *self.curve)[::-1].cumsum()[::-1], 0)
        wrong = n - asked - right
        if self.costs:
            best = (self.costs[0] * wrong + self.costs[1] * asked).argmin()
        else:
            best = emic(right, wrong, asked, self.beta).argmax()
        age = int(rule["n_decided"][0]) - self.started_at
        best = max(best, int(n * self._curiosity(wrong[0] / n, wrong[n // 2] / (n - n // 2), age)))
        if self.budget < 1:
            saved = self.budget * rule["n_decided"][0] - rule["n_asked"][0]
            best = min(best, int(n * (self.budget - rule["audit_rate"][0] + saved / SPEND_OVER)))
        rule["threshold"] = recent[best] if best < n else np.inf

    def _curiosity(self, error: float, error_when_sure: float, age: int) -> float:
        """The share of rows worth asking about for what they teach, which falls as labels grow.

        It is high when errors are many and lie where the model is unsure; errors that are as
        common where it is sure are noise. A young stream may end before labels pay, so the share
        rises with its age. Dearer questions than the paper's lower it.
        """
        keen = min(KEENNESS * error**2 * (error - error_when_sure), MOST_CURIOUS) / self.n_labels
        share = max(LEAST_CURIOUS / self.n_labels, min(keen, age / GROWN_UP, 0.5))
        price = self.costs[1] / self.costs[0] if self.costs else self.beta**2 / (1 + self.beta**2)
        return min(1, self.settings.curiosity * share * 0.2 / max(price, 0.2))


def calibration(confidence: Floats, correct: Any) -> tuple[Floats, Floats]:
    """Points of the rising curve that says how often each confidence is right.

    Isotonic regression on bins of up to 60 rows: on single rows it would end at 0 and 1.

    >>> calibration(np.array([0.6, 0.7, 0.8, 0.9]), np.array([False, True, False, True]))
    (array([0.6 , 0.75, 0.9 ]), array([0. , 0.5, 1. ]))
    """
    from scipy.optimize import isotonic_regression  # slow to import, and not the paper's

    size = min(60, 1 + len(confidence) // 10)
    edges = np.unique(np.sort(confidence)[::-1][size - 1 :: size][:-1])
    bins = np.unique(np.searchsorted(edges, confidence, side="right"), return_inverse=True)[1]
    counts = np.bincount(bins)
    fit = isotonic_regression(np.bincount(bins, correct) / counts, weights=counts)
    starts = fit.blocks[:-1]
    return np.add.reduceat(np.bincount(bins, confidence), starts) / fit.weights, fit.x[starts]
