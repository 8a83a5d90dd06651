"""The best confidence threshold for some labelled rows: by a full search, and kept up online."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from worthasking.stream.compiling import per_row
from worthasking.stream.measures import emic


def threshold_table(confidence: ArrayLike, correct: ArrayLike, beta: float = 0.5) -> pd.DataFrame:
    """The counts and the EMIC with each distinct confidence as the threshold, highest first.

    >>> threshold_table([0.9, 0.6, 0.9], [True, False, True]).round(2)
       threshold  n_correct  n_wrong  n_asked  emic
    0        0.9          2        0        1  0.91
    1        0.6          2        1        0  0.67
    """
    negated, place = np.unique(-np.asarray(confidence, float), return_inverse=True)
    n_accepted = np.bincount(place).cumsum()
    n_correct = np.bincount(place, np.asarray(correct, float)).cumsum().astype(int)
    counts = {
        "n_correct": n_correct,
        "n_wrong": n_accepted - n_correct,
        "n_asked": len(place) - n_accepted,
    }
    return pd.DataFrame({"threshold": -negated, **counts, "emic": emic(**counts, beta=beta)})


def best_threshold(confidence: ArrayLike, correct: ArrayLike, beta: float = 0.5) -> float:
    """The threshold with the highest EMIC; of two that are equal, the higher.

    >>> best_threshold([0.9, 0.6, 0.9], [True, False, True])
    0.9
    """
    table = threshold_table(confidence, correct, beta)
    return float(table["threshold"].iloc[table["emic"].argmax()])


# A ranking is a binary search tree in an array, with a node for each distinct confidence. Node 0
# stands for "no node". The root, node 1, is the candidate that asks about every row.
ROOT = 1
NODE = np.dtype(
    [("confidence", "f8"), ("higher", "i4"), ("lower", "i4"), ("next", "i4")]
    + [(count, "i4") for count in ("rows", "right", "subtree_rows", "subtree_right")]
    + [(count, "i4") for count in ("rows_above", "right_above")],
    align=True,
)
SEARCH = np.dtype(
    [(name, "f8") for name in ("threshold", "beta", "error_cost", "question_cost")]
    + [(name, "i8") for name in ("n_nodes", "accepted", "accepted_right")]
)


class Ranking:
    """Labelled rows in order of confidence, and the best threshold for them as more arrive.

    `costs`, of an error and of a question, replace EMIC as the objective.

    >>> ranking = Ranking([0.9, 0.6], [True, False])
    >>> for _ in range(3):
    ...     ranking.add(0.55, True)
    >>> ranking.threshold
    0.55
    """

    def __init__(
        self,
        confidence: ArrayLike = (),
        correct: ArrayLike = (),
        beta: float = 0.5,
        costs: tuple[float, float] | None = None,
    ) -> None:
        confidence, correct = np.asarray(confidence, float), np.asarray(correct, bool)
        self.search = np.array([(np.inf, beta, *(costs or (0, 0)), 2, 0, 0)], SEARCH)
        self.nodes = np.zeros(len(confidence) + 2, NODE)
        self.nodes["confidence"][ROOT] = np.inf
        order = np.random.default_rng(0).permutation(len(confidence))  # keeps the tree shallow
        _rank_all(self.search, self.nodes, confidence[order], correct[order])

    @property
    def threshold(self) -> float:
        """Rows with a confidence below this are asked about."""
        return float(self.search["threshold"][0])

    def reserve(self, n_rows: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Make room for more rows, and return the arrays that `rank` works on."""
        needed = self.search["n_nodes"][0] + n_rows
        if needed > len(self.nodes):
            self.nodes, old = np.zeros(2 * needed, NODE), self.nodes
            self.nodes[: len(old)] = old
        return self.search, self.nodes

    def add(self, confidence: float, correct: bool) -> None:
        """Rank one more row, and move the threshold to the best place."""
        rank(self.reserve(1), float(confidence), bool(correct))


@per_row
def rank(ranking: Any, confidence: float, correct: bool) -> float:
    """Add a row to a ranking's arrays, and return the threshold. A row below cannot raise it."""
    search, nodes = ranking[0][0], ranking[1]
    _insert(search, nodes, confidence, correct)
    _find_best(search, nodes, search.threshold if confidence < search.threshold else np.inf)
    return search.threshold


@per_row
def _rank_all(search: Any, nodes: Any, confidence: Any, correct: Any) -> None:
    for i in range(len(confidence)):
        _insert(search[0], nodes, confidence[i], correct[i])
    _find_best(search[0], nodes, np.inf)


@per_row
def _insert(search: Any, nodes: Any, confidence: float, correct: bool) -> None:
    if confidence >= search.threshold:
        search.accepted += 1
        search.accepted_right += correct
    at = ROOT
    while True:
        node = nodes[at]
        node.subtree_rows += 1
        node.subtree_right += correct
        if confidence == node.confidence:
            node.rows += 1
            node.right += correct
            return
        child = node.higher if confidence > node.confidence else node.lower
        if child == 0:
            child = search.n_nodes
            search.n_nodes += 1
            nodes[child].confidence = confidence
            if confidence > node.confidence:
                node.higher = child
            else:
                node.lower = child
        at = child


@per_row
def _merit(search: Any, n_rows: int, accepted: int, right: int) -> float:
    wrong, asked = accepted - right, n_rows - accepted
    if search.error_cost > 0:
        return -(search.error_cost * wrong + search.question_cost * asked)
    return emic(right, wrong, asked, search.beta)


@per_row
def _find_best(search: Any, nodes: Any, ceiling: float) -> None:
    """Try the candidates up to `ceiling`, but skip each subtree that cannot hold the best.

    That is one which would lose even if its right rows were accepted and its wrong ones were not
    (or were, where a question costs more than an error).
    Few subtrees remain, so an update takes far less time than a pass over the ranking.
    """
    n_rows = nodes[ROOT].subtree_rows
    if n_rows == 0:
        return
    best = _merit(search, n_rows, search.accepted, search.accepted_right)
    waiting = ROOT  # the top of a stack of subtrees, linked through `next`
    while waiting:
        node = nodes[waiting]
        waiting, rows, right = node.next, node.rows_above, node.right_above
        most = node.subtree_rows if search.question_cost > search.error_cost else node.subtree_right
        if _merit(search, n_rows, rows + most, right + node.subtree_right) < best:
            continue
        accepted = rows + nodes[node.higher].subtree_rows + node.rows
        accepted_right = right + nodes[node.higher].subtree_right + node.right
        merit = _merit(search, n_rows, accepted, accepted_right)
        if merit > best or (merit == best and node.confidence > search.threshold):
            best, search.threshold = merit, node.confidence
            search.accepted, search.accepted_right = accepted, accepted_right
        waiting = _push(nodes, node.lower, waiting, accepted, accepted_right)
        if node.confidence < ceiling:
            waiting = _push(nodes, node.higher, waiting, rows, right)


@per_row
def _push(nodes: Any, at: int, waiting: int, rows_above: int, right_above: int) -> int:
    if at == 0:
        return waiting
    node = nodes[at]
    node.next, node.rows_above, node.right_above = waiting, rows_above, right_above
    return at
