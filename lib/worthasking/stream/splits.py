"""The best split at a leaf of the Hoeffding tree, by MOA's rules."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from worthasking.features import Floats
from worthasking.stream import leaves
from worthasking.stream.compiling import per_row
from worthasking.stream.leaves import COUNT, HIGHEST, LOWEST, MEAN, SQUARES, TALLY, Tree

STEPS = np.arange(1, 11)[:, None, None]  # ten cuts divide a column's range into equal parts
SMALLEST_BRANCH = 0.01  # a split needs two branches with more than this share of the weight


class Split(NamedTuple):
    """A test on a column, and the class weights that it sends down each branch."""

    kind: int
    column: int
    value: float
    branches: Floats


def best_split(tree: Tree, at: int, lead: float) -> Split | None:
    """The split with most information gain, if it beats every other column's by over `lead`."""
    before, n_numeric = tree.classes[at, :, leaves.WEIGHT].copy(), tree.gaussians.shape[3]
    cuts, sides = _cuts(tree.gaussians[at])
    tally, starts = tree.tallies[at, :, TALLY].T.copy(), tree.starts
    gains = np.full(n_numeric + len(starts) - 1, -np.inf)
    choices = np.zeros(len(gains), int)  # the cut, the category set apart, or -1 for all of them
    _rate_columns(before, sides, tally, starts, np.empty((2, len(before))), gains, choices)
    second, first = sorted([-np.inf, *gains.tolist()])[-2:]
    if not first - second > lead:
        return None
    column = int(np.flatnonzero(gains == first)[-1])
    choice = choices[column]
    if column < n_numeric:
        return Split(leaves.CUT, column, cuts[choice, 0, column], sides[column, choice])
    slots = tally[starts[column - n_numeric] :]
    categories = slots[leaves.FIRST_CATEGORY :][: int(slots[leaves.SPAN].max())]
    if choice < 0:
        return Split(leaves.MULTIWAY, column, 0, categories)
    branches = np.array([categories[choice], slots[leaves.TOTAL] - categories[choice]])
    return Split(leaves.ONE_AGAINST_REST, column, choice, branches)


def _cuts(gaussians: Floats) -> tuple[Floats, Floats]:
    """The cuts, and the weights that they part, by column, cut, side and class."""
    count, lowest, highest = gaussians[:, COUNT], gaussians[:, LOWEST], gaussians[:, HIGHEST]
    start = lowest.min(axis=0, where=count > 0, initial=np.inf)
    stop = highest.max(axis=0, where=count > 0, initial=-np.inf)
    with np.errstate(all="ignore"):
        cuts = (stop - start) / (len(STEPS) + 1) * STEPS + start
        deviation = np.sqrt(gaussians[:, SQUARES] / (count - 1))
        z = (cuts - gaussians[:, MEAN]) / deviation
        # `on` cancels out, but its rounding decides whether a child first tries at row 200 or 201.
        on = count / (math.sqrt(2 * math.pi) * deviation) * np.exp(-0.5 * z * z)
        below = count * ndtr(z) - on
    is_shared, is_left = (lowest <= cuts) & (cuts < highest), count * (cuts >= highest)
    left = np.where(is_shared, below + on, is_left)
    right = np.where(is_shared, np.maximum(count - on - below, 0), count - is_left)
    return cuts, np.array([left, right]).transpose(3, 1, 0, 2).copy()


@per_row
def _rate_columns(
    before: Any, sides: Any, tally: Any, starts: Any, pair: Any, gains: Any, choices: Any
) -> None:
    entropy = _entropy(before) / before.sum()
    for column in range(len(sides)):
        for cut in range(len(STEPS)):
            gain = entropy - _entropy_after(sides[column, cut])
            if gain > gains[column]:
                gains[column], choices[column] = gain, cut
    for j in range(len(starts) - 1):
        column, categories = (
            len(sides) + j,
            tally[starts[j] + leaves.FIRST_CATEGORY : starts[j + 1]],
        )
        gains[column], choices[column] = entropy - _entropy_after(categories), -1
        for code in range(len(categories)):
            for c in range(len(before)):
                pair[0, c] = categories[code, c]
                pair[1, c] = tally[starts[j] + leaves.TOTAL, c] - categories[code, c]
            gain = entropy - _entropy_after(pair)
            if gain > gains[column]:
                gains[column], choices[column] = gain, code


@per_row
def _entropy_after(branches: Any) -> float:
    total, entropy, n_large = branches.sum(), 0.0, 0
    for b in range(len(branches)):
        entropy += _entropy(branches[b])
        n_large += branches[b].sum() / total > SMALLEST_BRANCH
    return entropy / total if n_large >= 2 else np.inf


@per_row
def _entropy(weights: Any) -> float:
    """The entropy of some class weights, times their total."""
    total, entropy = 0.0, 0.0
    for weight in weights:
        if weight > 0:
            total += weight
            entropy -= weight * math.log2(weight)
    return entropy + total * math.log2(total) if total > 0 else 0.0
