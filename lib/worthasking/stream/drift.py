"""Watching the audits for drift: a quick alarm, then a check before anything is forgotten."""

import math
from collections import deque
from typing import Any

LEAST_ERROR = 0.02  # a model is never expected to do better than this
RISE = 0.15  # the rise in error that the check looks for
CLEARED, CONFIRMED = -1.5, 8.0  # log-likelihood ratios that end the check
FEWEST_ROWS, MOST_ROWS = 40, 5_000  # to start afresh from


class DriftWatch:
    """Page and Hinkley's test raises the alarm; Wald's sequential test then confirms or clears it.

    A false alarm costs a few more audits, so the alarm can be sensitive.
    """

    def __init__(self) -> None:
        from river.drift import PageHinkley  # slow to import, and not the paper's

        self.detector = PageHinkley(min_instances=5, delta=0.4, threshold=5, mode="up")
        self.suspects: deque[Any] | None = None  # the rows answered since an alarm
        self.n_audits, self.n_wrong, self.evidence = 0, 0, 0.0

    def keep(self, row: Any) -> None:
        """Note an answered row."""
        if self.suspects is not None:
            self.suspects.append(row)

    def audit(self, row: Any, wrong: bool, expected: float) -> list[Any]:
        """Take an audit and its expected error. Once drift is sure, return the rows since."""
        chance = min(max(expected, self.n_wrong / (self.n_audits + 1), LEAST_ERROR), 0.8)
        if self.suspects is None:
            self.n_audits, self.n_wrong = self.n_audits + 1, self.n_wrong + wrong
            self.detector.update((wrong - chance) / math.sqrt(chance * (1 - chance)))
            if self.detector.drift_detected:
                self.suspects, self.evidence = deque([row], MOST_ROWS), 0.0
            return []
        self.evidence += math.log(1 + RISE / chance if wrong else 1 - RISE / (1 - chance))
        if self.evidence < CLEARED:
            self.suspects = None
        elif self.evidence > CONFIRMED and len(self.suspects) >= FEWEST_ROWS:
            return list(self.suspects)
        return []
