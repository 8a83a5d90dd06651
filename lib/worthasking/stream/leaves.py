"""NaiveBayes at the leaves of a tree, by MOA's rules, in log space. NaiveBayes alone is one leaf.

Rows come as a block with the axes column and row: the numbers, then the codes of the categories,
with NaN where a cell is empty.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worthasking.stream.compiling import per_row

LEAF, CUT, MULTIWAY, ONE_AGAINST_REST = range(4)
NODE = np.dtype(
    [(name, "i8") for name in ("kind", "column", "first_child", "n_children", "n_rows")]
    + [(name, "f8") for name in ("value", "weight", "weight_at_try", "grace_period")]
)
WEIGHT, LOG_WEIGHT, CLASS_ROWS = range(3)
MEAN, SHARPNESS, LOG_PEAK, COUNT, SQUARES, LOWEST, HIGHEST = range(7)
TALLY, LOG_TALLY = range(2)
TOTAL, SPAN, FIRST_CATEGORY = range(3)
SPIKE = 1e300  # the sharpness of a Gaussian with no variance
UNDERFLOW = -745.13  # the logarithm below which a product of probabilities is 0
unsigned = np.uint64  # an index that numba need not test for being negative


class Tree(NamedTuple):
    """The arrays of a tree. Those of statistics begin with the axes node and class."""

    nodes: NDArray[Any]  # of NODE
    classes: NDArray[Any]  # WEIGHT to CLASS_ROWS
    gaussians: NDArray[Any]  # MEAN to HIGHEST, then the numeric column
    tallies: NDArray[Any]  # TALLY or LOG_TALLY, then the slot
    starts: NDArray[Any]  # each categorical column's first slot: TOTAL, SPAN, then its categories
    scores: NDArray[Any]  # by class and row: the log scores of the rows last judged


@per_row
def find_leaf(nodes: Any, rows: Any, i: int) -> int:
    """The leaf that a row reaches, or the split that has no branch for it."""
    at = 0
    while nodes[at].kind != LEAF:
        node = nodes[at]
        value = rows[node.column, i]
        if np.isnan(value):
            break
        if node.kind == CUT:
            at = node.first_child + (value > node.value)
        elif node.kind == ONE_AGAINST_REST:
            at = node.first_child + (value != node.value)
        elif value < node.n_children:
            at = node.first_child + int(value)
        else:
            break
    return at


@per_row
def judge(tree: Tree, rows: Any, log: Any, start: int, stop: int) -> int:
    """Log the most probable class of some rows, and its probability. Returns where it stopped."""
    stop, scores = min(stop, start + tree.scores.shape[1]), tree.scores
    together = tree.nodes[0].kind == LEAF and tree.nodes[0].n_rows > 0 and stop - start > 1
    if together:
        _score_together(tree, rows, start, stop)
    for i in range(unsigned(start), unsigned(stop)):
        at, k = unsigned(find_leaf(tree.nodes, rows, i)), i - unsigned(start)
        if not together:
            _score_one(tree, at, rows, i, k)
        prediction, best = 0, -np.inf
        for c in range(len(scores)):
            prediction = c if scores[c, k] > best else prediction
            best = max(best, scores[c, k])
        others = 0.0
        for other in range(len(scores) - 1):
            gap = scores[unsigned(other + (other >= prediction)), k] - best
            others += np.exp(gap) if gap > -40 else 0.0  # less than a double can add to 1
        log[i].prediction, log[i].confidence = prediction, 1 / (1 + others)
        if best < UNDERFLOW + 20 and _is_impossible(tree, at, prediction, best):
            log[i].prediction, log[i].confidence = 0, 0.0
    return stop


@per_row
def _score_one(tree: Tree, at: int, rows: Any, i: int, k: int) -> None:
    n_numeric, has_rows = tree.gaussians.shape[3], tree.nodes[at].n_rows > 0
    for c in range(len(tree.scores)):
        score, gaussian, tally = _prior(tree, at, c), tree.gaussians[at, c], tree.tallies[at, c]
        if has_rows:
            for j in range(n_numeric):
                score += _of_number(gaussian, j, rows[j, i])
            for j in range(len(tree.starts) - 1):
                score += _of_category(tally, tree.starts[j], rows[unsigned(n_numeric + j), i])
        tree.scores[c, k] = score


@per_row
def _score_together(tree: Tree, rows: Any, start: int, stop: int) -> None:
    """The same sums in the same order, for rows that share the root, several at a time."""
    n_numeric = tree.gaussians.shape[3]
    for c in range(len(tree.scores)):
        scores, gaussian, tally = tree.scores[c], tree.gaussians[0, c], tree.tallies[0, c]
        scores[: stop - start] = _prior(tree, 0, c)
        for j in range(n_numeric):
            values = rows[j, start:stop]
            for k in range(len(values)):
                scores[k] += _of_number(gaussian, j, values[k])
        for j in range(len(tree.starts) - 1):
            values, first = rows[n_numeric + j, start:stop], tree.starts[j]
            for k in range(len(values)):
                scores[k] += _of_category(tally, first, values[k])


@per_row
def _prior(tree: Tree, at: int, c: int) -> float:
    is_unseen = tree.nodes[at].n_rows > 0 and tree.classes[at, c, CLASS_ROWS] == 0
    return -np.inf if is_unseen else tree.classes[at, c, LOG_WEIGHT]


@per_row
def _of_number(gaussian: Any, j: int, value: float) -> float:
    distance = value - gaussian[MEAN, j]
    log_density = gaussian[LOG_PEAK, j] - gaussian[SHARPNESS, j] * distance * distance
    return 0.0 if np.isnan(value) else log_density


@per_row
def _of_category(tally: Any, start: int, code: float) -> float:
    if np.isnan(code):
        return 0.0
    slot = unsigned(start + FIRST_CATEGORY + int(code))
    return tally[LOG_TALLY, slot] - tally[LOG_TALLY, unsigned(start + TOTAL)]


@per_row
def _is_impossible(tree: Tree, at: int, c: int, score: float) -> bool:
    """Whether the best class gets 0 too, as in MOA, because the row is so far from it.

    MOA also underflows on ordinary rows of a wide table. Those are judged here as any other.
    """
    ordinary = -300.0
    for log_peak in tree.gaussians[at, c, LOG_PEAK]:
        ordinary += log_peak - 2 if np.isfinite(log_peak) else 0.0
    return score == -np.inf or score < min(UNDERFLOW + np.log(tree.nodes[at].weight), ordinary)


@per_row
def learn(tree: Tree, rows: Any, i: int, c: int) -> bool:
    """Count a row of class `c` at its leaf. True if the tree should now try to grow there."""
    at = find_leaf(tree.nodes, rows, i)
    node, own = tree.nodes[at], tree.classes[at, c]
    if node.kind != LEAF:
        return False
    if own[CLASS_ROWS] == 0:  # until the class shows a value in a column, any value is impossible
        tree.gaussians[at, c, LOG_PEAK] = -np.inf
        for start in tree.starts[:-1]:
            tree.tallies[at, c, LOG_TALLY, start + TOTAL] = np.inf
    node.n_rows += 1
    own[CLASS_ROWS] += 1
    own[WEIGHT] += 1
    own[LOG_WEIGHT] = np.log(own[WEIGHT])
    node.weight = tree.classes[at, :, WEIGHT].sum()
    n_numeric = tree.gaussians.shape[3]
    for j in range(n_numeric):
        if not np.isnan(rows[j, i]):
            _learn_number(tree.gaussians[at, c], j, rows[j, i])
    for j in range(len(tree.starts) - 1):
        if not np.isnan(rows[n_numeric + j, i]):
            _learn_category(tree.tallies[at, c], tree.starts[j], int(rows[n_numeric + j, i]))
    return node.weight - node.weight_at_try >= node.grace_period


@per_row
def _learn_number(gaussian: Any, j: int, value: float) -> None:
    gaussian[COUNT, j] += 1
    count, distance = gaussian[COUNT, j], value - gaussian[MEAN, j]
    gaussian[MEAN, j] += distance / count
    gaussian[SQUARES, j] += distance * (value - gaussian[MEAN, j])
    gaussian[LOWEST, j] = min(gaussian[LOWEST, j], value) if count > 1 else value
    gaussian[HIGHEST, j] = max(gaussian[HIGHEST, j], value) if count > 1 else value
    if gaussian[SQUARES, j] > 0:
        gaussian[SHARPNESS, j] = min(0.5 * (count - 1) / gaussian[SQUARES, j], SPIKE)
        gaussian[LOG_PEAK, j] = 0.5 * np.log(gaussian[SHARPNESS, j] * (1 / np.pi))
    else:
        gaussian[SHARPNESS, j], gaussian[LOG_PEAK, j] = SPIKE, 0.0


@per_row
def _learn_category(tally: Any, start: int, code: int) -> None:
    total, span, slot = start + TOTAL, start + SPAN, start + FIRST_CATEGORY + code
    tally[TALLY, slot] += 1
    tally[TALLY, total] += 1
    tally[TALLY, span] = max(tally[TALLY, span], code + 1)
    tally[LOG_TALLY, slot] = np.log(tally[TALLY, slot] + 1)
    tally[LOG_TALLY, total] = np.log(tally[TALLY, total] + tally[TALLY, span])
