"""The one loop behind every strategy and learner: ask, learn, move the threshold.

For the paper's learners it runs compiled, on their arrays. For all others the same source runs
interpreted (`play.py_func`), and `judge` and `learn` call the learner's methods.
"""

from typing import Any

import numpy as np
from numba.extending import overload, register_jitable

from worthasking.stream import leaves
from worthasking.stream.compiling import OPTIONS, per_row
from worthasking.stream.thresholds import rank

RULE = np.dtype(
    [(name, "f8") for name in ("threshold", "audit_rate", "budget")]
    + [(name, "i8") for name in ("n_decided", "n_asked", "seed")]
    + [(name, "?") for name in ("learns", "adapts")],
    align=True,
)
VERDICT = np.dtype(  # audit_rate is 0 unless the row was audited
    [
        ("confidence", "f8"),
        ("threshold", "f8"),
        ("audit_rate", "f4"),
        ("prediction", "i2"),
        ("ask", "?"),
    ],
    align=True,
)
LATER, PAUSE = -1, -2  # in place of a label: no answer comes now; the caller will give it
AUDIT_RESERVE = 2  # the last questions that a budget allows are kept for audits


def judge(learner: Any, rows: Any, log: Any, start: int, stop: int) -> int:
    return learner.judge(rows, log, start, stop)


def learn(learner: Any, rows: Any, i: int, label: int) -> bool:
    return learner.learn(rows, i, label)


overload(judge, OPTIONS, strict=False)(lambda *_: leaves.judge.py_func)
overload(learn, OPTIONS, strict=False)(lambda *_: leaves.learn.py_func)


@per_row
def play(learner: Any, rules: Any, ranking: Any, rows: Any, labels: Any, log: Any, i: int) -> int:
    """Decide on each row from `i`, and take the label of those that are asked about.

    Returns the row at which the caller is needed, to give an answer or to let a tree grow, or
    else the number of rows. Rows are judged ahead in runs, as long as the model has stayed
    unchanged: a run is faster than its rows one by one, but an answer wastes the rest of it.
    """
    changed = i
    while i < len(labels):
        ahead = max(1, (i - changed) // 32 * 32)
        judged = judge(learner, rows, log, i, min(i + ahead, len(labels)))
        i = decide(rules, labels, log, i, judged)
        if i < judged:
            if labels[i] == PAUSE or answer(learner, rules, ranking, rows, log, i, labels[i]):
                return i
            i = changed = i + 1
    return i


@per_row
def decide(rules: Any, labels: Any, log: Any, start: int, stop: int) -> int:
    """Ask if unsure, or at random as an audit, while the budget lasts. Stop at the first answer."""
    rule = rules[0]
    reserve = AUDIT_RESERVE if rule.audit_rate > 0 and rule.budget < 1 else 0
    for i in range(start, stop):
        verdict = log[leaves.unsigned(i)]
        rule.n_decided += 1
        allowed = rule.budget * rule.n_decided - rule.n_asked if rule.budget < 1 else np.inf
        unsure = (verdict.confidence < rule.threshold) & (allowed >= 1 + reserve)
        audit = (
            rule.audit_rate > 0 and not unsure and allowed >= 1 and _draw(rule) < rule.audit_rate
        )
        verdict.threshold, verdict.audit_rate = rule.threshold, rule.audit_rate * audit
        verdict.ask = unsure | audit
        rule.n_asked += verdict.ask
        if rule.learns and verdict.ask and labels[i] != LATER:
            return i
    return stop


@register_jitable(**OPTIONS)
def answer(learner: Any, rules: Any, ranking: Any, rows: Any, log: Any, i: int, label: int) -> bool:
    """Learn, and move the threshold. The row is ranked as it was judged before its label came."""
    wants_to_grow = rules[0]["learns"] and learn(learner, rows, i, label)
    if rules[0]["adapts"]:
        rules[0]["threshold"] = rank(ranking, log[i]["confidence"], log[i]["prediction"] == label)
    return wants_to_grow


@per_row
def _draw(rule: Any) -> float:
    """A uniform number that depends only on the seed and the row's turn (Vigna's SplitMix64)."""
    bits = np.uint64(rule.seed) + np.uint64(rule.n_decided) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (bits ^ (bits >> np.uint64(31))) / 2.0**64
