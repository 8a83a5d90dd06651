"""NaiveBayes at the leaves of a tree, by MOA's rules, in log space. NaiveBayes alone is one leaf.

A row is a vector: its numbers, then the codes of its categories, with NaN where a cell is empty.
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
WEIGHT, LOG_WEIGHT, CLASS_ROWS, SCORE = range(4)
MEAN, SHARPNESS, LOG_PEAK, COUNT, SQUARES, LOWEST, HIGHEST = range(7)
TALLY, LOG_TALLY = range(2)
TOTAL, SPAN, FIRST_CATEGORY = range(3)
SPIKE = 1e300  # the sharpness of a Gaussian with no variance
UNDERFLOW = -745.13  # the logarithm below which a product of probabilities is 0


class Tree(NamedTuple):
    """The arrays of a tree. Those of statistics begin with the axes node and class."""

    nodes: NDArray[Any]  # of NODE
    classes: NDArray[Any]  # WEIGHT to SCORE
    gaussians: NDArray[Any]  # MEAN to HIGHEST, then the numeric column
    tallies: NDArray[Any]  # TALLY or LOG_TALLY, then the slot
    starts: NDArray[Any]  # each categorical column's first slot: TOTAL, SPAN, then its categories


@per_row
def find_leaf(nodes: Any, rows: Any, i: int) -> int:
    """The leaf that a row reaches, or the split that has no branch for it."""
    at = 0
    while nodes[at].kind != LEAF:
        node = nodes[at]
        value = rows[i, node.column]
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


def _log_likelihood(tree: Tree, at: int, c: int, rows: Any, i: int) -> float:
    gaussians, tallies, n_numeric = tree.gaussians, tree.tallies, tree.gaussians.shape[3]
    total = 0.0
    for j in range(n_numeric):
        distance = rows[i, j] - gaussians[at, c, MEAN, j]
        term = gaussians[at, c, LOG_PEAK, j] - gaussians[at, c, SHARPNESS, j] * distance * distance
        total += 0.0 if np.isnan(distance) else term
    for j in range(len(tree.starts) - 1):
        code, start = rows[i, np.uint64(n_numeric + j)], tree.starts[j]
        if not np.isnan(code):
            total += tallies[at, c, LOG_TALLY, np.uint64(start + FIRST_CATEGORY + int(code))]
            total -= tallies[at, c, LOG_TALLY, np.uint64(start + TOTAL)]
    return total


log_likelihood = per_row(_log_likelihood, fastmath={"reassoc", "contract"})


@per_row
def judge(tree: Tree, rows: Any, i: int) -> tuple[int, float]:
    """A row's most probable class and its probability. Leaves each class's log score in node 0."""
    at, classes = np.uint64(find_leaf(tree.nodes, rows, i)), tree.classes
    has_statistics = tree.nodes[at].n_rows > 0
    prediction, best = 0, -np.inf
    for c in range(classes.shape[1]):
        score = classes[at, c, LOG_WEIGHT]
        if has_statistics:
            is_seen = classes[at, c, CLASS_ROWS] > 0
            score += log_likelihood(tree, at, c, rows, i) if is_seen else -np.inf
        classes[0, c, SCORE] = score
        prediction = c if score > best else prediction
        best = max(best, score)
    if best < UNDERFLOW + 20 and _is_impossible(tree, at, prediction, best):
        return 0, 0.0
    others = 0.0
    for other in range(classes.shape[1] - 1):
        gap = classes[0, np.uint64(other + (other >= prediction)), SCORE] - best
        others += np.exp(gap) if gap > -40 else 0.0  # less than a double can add to 1
    return prediction, 1 / (1 + others)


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
        if not np.isnan(rows[i, j]):
            _learn_number(tree.gaussians[at, c], j, rows[i, j])
    for j in range(len(tree.starts) - 1):
        if not np.isnan(rows[i, n_numeric + j]):
            _learn_category(tree.tallies[at, c], tree.starts[j], int(rows[i, n_numeric + j]))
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
