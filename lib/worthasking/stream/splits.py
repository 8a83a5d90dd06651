"""The best split of each column at a leaf of the Hoeffding tree, by MOA's rules."""

import math
from typing import Any

import numpy as np

from worthasking.stream import leaves
from worthasking.stream.compiling import compiled
from worthasking.stream.leaves import COUNT, HIGHEST, LOWEST, MEAN, SQUARES, TALLY, Tree

N_CUTS = 10
SMALLEST_BRANCH = 0.01  # a split needs two branches with more than this share of the weight


@compiled
def best_split(tree: Tree, at: int) -> tuple[float, int, int, float, Any]:
    """The best column's lead in information gain over the next, then its split.

    A split is its kind, column and value, and the class weights of each branch. The kind is LEAF
    if no column can be split.
    """
    before = tree.classes[at, :, leaves.WEIGHT].copy()
    n_numeric = tree.gaussians.shape[3]
    first, second = -np.inf, -np.inf
    best = (leaves.LEAF, 0, 0.0, np.zeros((0, len(before))))
    for column in range(n_numeric + len(tree.starts) - 1):
        if column < n_numeric:
            gain, kind, value, branches = _best_cut(before, tree.gaussians[at, :, :, column])
        else:
            start, stop = tree.starts[column - n_numeric], tree.starts[column - n_numeric + 1]
            tally = tree.tallies[at, :, TALLY, start:stop]
            gain, kind, value, branches = _best_grouping(before, tally)
        if gain >= first and gain > -np.inf:
            first, second, best = gain, first, (kind, column, value, branches)
        else:
            second = max(second, gain)
    return first - second, best[0], best[1], best[2], best[3]


@compiled
def _best_cut(before: Any, gaussians: Any) -> tuple[float, int, float, Any]:
    lowest, highest = np.inf, -np.inf
    for gaussian in gaussians:
        if gaussian[COUNT] > 0:
            lowest, highest = min(lowest, gaussian[LOWEST]), max(highest, gaussian[HIGHEST])
    branches = np.zeros((2, len(before)))
    best_gain, best_cut, best_branches = -np.inf, 0.0, branches
    for step in range(1, N_CUTS + 1):
        cut = (highest - lowest) / (N_CUTS + 1) * step + lowest
        if not lowest < cut < highest:
            continue
        for c in range(len(before)):
            branches[0, c] = gaussians[c, COUNT] * _share_below(gaussians[c], cut)
            branches[1, c] = gaussians[c, COUNT] - branches[0, c]
        gain = _information_gain(before, branches)
        if gain > best_gain:
            best_gain, best_cut, best_branches = gain, cut, branches.copy()
    return best_gain, leaves.CUT, best_cut, best_branches


@compiled
def _share_below(gaussian: Any, cut: float) -> float:
    if cut < gaussian[LOWEST]:
        return 0.0
    if cut >= gaussian[HIGHEST]:
        return 1.0
    deviation = math.sqrt(gaussian[SQUARES] / (gaussian[COUNT] - 1))
    return 0.5 * math.erfc((gaussian[MEAN] - cut) / deviation / math.sqrt(2))


@compiled
def _best_grouping(before: Any, tally: Any) -> tuple[float, int, float, Any]:
    span = 0
    for c in range(len(before)):
        span = max(span, int(tally[c, leaves.SPAN]))
    multiway = tally[:, leaves.FIRST_CATEGORY : leaves.FIRST_CATEGORY + span].T.copy()
    best = (_information_gain(before, multiway), np.int64(leaves.MULTIWAY), 0.0, multiway)
    branches = np.zeros((2, len(before)))
    for code in range(span):
        for c in range(len(before)):
            branches[0, c] = multiway[code, c]
            branches[1, c] = tally[c, leaves.TOTAL] - multiway[code, c]
        gain = _information_gain(before, branches)
        if gain > best[0]:
            best = (gain, np.int64(leaves.ONE_AGAINST_REST), float(code), branches.copy())
    return best


@compiled
def _information_gain(before: Any, branches: Any) -> float:
    total, after, n_large = branches.sum(), 0.0, 0
    for branch in branches:
        after += branch.sum() * _entropy(branch)
        n_large += branch.sum() / total > SMALLEST_BRANCH
    return _entropy(before) - after / total if n_large >= 2 else -np.inf


@compiled
def _entropy(weights: Any) -> float:
    total, entropy = 0.0, 0.0
    for weight in weights:
        if weight > 0:
            total += weight
            entropy -= weight * math.log2(weight)
    return (entropy + total * math.log2(total)) / total if total > 0 else 0.0
