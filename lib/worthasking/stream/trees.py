"""The paper's two learners, as MOA has them."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from worthasking.features import Floats
from worthasking.stream import leaves
from worthasking.stream.encoding import Encoding
from worthasking.stream.learners import Confidence, Learner, Source, Values
from worthasking.stream.leaves import LOG_WEIGHT, WEIGHT, Tree
from worthasking.stream.loop import VERDICT
from worthasking.stream.splits import best_split

MAX_BYTES = 2**29  # a tree stops splitting at this size


class HoeffdingTree(Learner):
    """A Hoeffding tree with NaiveBayes at its leaves (MOA's `HoeffdingTree -l NB`).

    A leaf tries to split after each `grace_period` rows. It does so once its best column leads by
    more than the Hoeffding bound for `delta`, or that bound is under `tie_threshold`. `splits`
    lists how many rows had been learnt at each split.

    >>> from worthasking.stream import generate, replay
    >>> run = replay(*generate("sea01", 20_000), HoeffdingTree(), "3TLe")
    >>> run.learner.splits
    [3400]
    """

    def __init__(
        self, grace_period: float = 200, delta: float = 1e-7, tie_threshold: float = 0.05
    ) -> None:
        if not (grace_period >= 1 and 0 < delta < 1):
            raise ValueError("grace_period should be 1 or more, and delta between 0 and 1")
        self.grace_period, self.delta, self.tie_threshold = grace_period, delta, tie_threshold

    def begin(
        self, frame: pd.DataFrame, classes: list[Hashable], confidence: Confidence | None
    ) -> None:
        super().begin(frame, classes, confidence)
        self.encoding = Encoding(frame)

    def forget(self) -> None:
        self.n_nodes = 1
        self.splits: list[int] = []
        self._n_learnt_at_splits = 0
        self._tree = self._empty_tree(1)

    @property
    def tree(self) -> Tree:
        """The arrays, with room for every class and category known so far."""
        if self._room != (len(self.classes), self.encoding.n_categories):
            self._resize(len(self._tree.nodes))
        return self._tree

    def source(self, frame: pd.DataFrame) -> Source:
        return self.encoding.source(frame)

    def encode(self, values: Values) -> Floats:
        return self.encoding.encode(values)

    def probabilities(self, rows: Floats, i: int) -> Floats:
        leaves.judge(self.tree, rows[:, i : i + 1].copy(), verdict := np.empty(1, VERDICT), 0, 1)
        scores, confidence = self._tree.scores[:, 0], verdict["confidence"][0]
        return confidence * np.exp(scores - scores.max()) if confidence else np.zeros(len(scores))

    def judge(self, rows: Floats, log: Any, start: int, stop: int) -> int:
        if self.confidence or not self.classes:
            return super().judge(rows, log, start, stop)
        return leaves.judge(self.tree, rows, log, start, stop)

    def learn(self, rows: Floats, i: int, label: int) -> None:
        if leaves.learn(self.tree, rows, i, label):
            self.grow(rows, i)

    def grow(self, rows: Floats, i: int) -> None:
        """Split the leaf of row `i`, if the Hoeffding bound allows."""
        at = leaves.find_leaf(self._tree.nodes, rows, i)
        leaf = self._tree.nodes[at]
        leaf["weight_at_try"] = leaf["weight"]
        present = np.flatnonzero(self._tree.classes[at, :, WEIGHT])
        if len(present) < 2:
            return
        gain_range = math.log2(present[-1] + 1)
        bound = math.sqrt(gain_range**2 * math.log(1 / self.delta) / (2 * leaf["weight"]))
        if split := best_split(self._tree, at, bound if bound >= self.tie_threshold else -1):
            self._split(at, *split)

    def _split(self, at: int, kind: int, column: int, value: float, branches: Floats) -> None:
        first, n_children = self.n_nodes, len(branches)
        if kind == leaves.MULTIWAY:
            codes = list(self.encoding.codes.values())
            n_children = len(codes[column - len(self.encoding.numeric)])
        if (first + n_children) * sum(array[0].nbytes for array in self._tree[:4]) > MAX_BYTES:
            return
        self.n_nodes += n_children
        if self.n_nodes > len(self._tree.nodes):
            self._resize(2 * self.n_nodes)
        nodes, classes = self._tree.nodes, self._tree.classes
        self.splits.append(self._n_learnt_at_splits + int(nodes["n_rows"].sum()))
        self._n_learnt_at_splits += int(nodes["n_rows"][at])
        nodes[at] = (kind, column, first, n_children, 0, value, 0, 0, np.inf)
        # A child inherits its class weights. One for a category that the leaf has not seen has
        # none, and predicts as its parent does until its first row.
        children, heirs = slice(first, self.n_nodes), slice(first, first + len(branches))
        classes[children, :, LOG_WEIGHT] = classes[at, :, LOG_WEIGHT]
        classes[heirs, :, WEIGHT] = branches
        with np.errstate(divide="ignore"):
            classes[heirs, :, LOG_WEIGHT] = np.log(branches)
        nodes["weight_at_try"][heirs] = branches.sum(axis=1)

    def _empty_tree(self, n_nodes: int) -> Tree:
        self._room = (len(self.classes), self.encoding.n_categories)
        slots = [leaves.FIRST_CATEGORY + len(known) for known in self.encoding.codes.values()]
        starts, shape = np.cumsum([0, *slots]), (n_nodes, len(self.classes))
        tree = Tree(
            np.zeros(n_nodes, leaves.NODE),
            np.zeros((*shape, leaves.CLASS_ROWS + 1)),
            np.zeros((*shape, leaves.HIGHEST + 1, len(self.encoding.numeric))),
            np.zeros((*shape, leaves.LOG_TALLY + 1, starts[-1])),
            starts,
            np.zeros((len(self.classes), 256)),
        )
        tree.nodes["grace_period"], tree.classes[..., LOG_WEIGHT] = self.grace_period, -np.inf
        return tree

    def _resize(self, n_nodes: int) -> None:
        old, new = self._tree, self._empty_tree(n_nodes)
        kept: Any = tuple(map(slice, old.classes.shape[:2]))
        new.nodes[kept[0]] = old.nodes
        new.classes[kept], new.gaussians[kept] = old.classes, old.gaussians
        for start, stop, moved in zip(old.starts, old.starts[1:], new.starts, strict=False):
            new.tallies[kept][..., moved : moved + stop - start] = old.tallies[..., start:stop]
        self._tree = new


class NaiveBayes(HoeffdingTree):
    """Gaussians for numbers and smoothed counts for categories: a tree that never splits.

    >>> from worthasking.stream import generate, replay
    >>> round(replay(*generate("sea01", 5_000), NaiveBayes(), "1NQ").accuracy, 1)
    0.9
    """

    def __init__(self) -> None:
        super().__init__(grace_period=np.inf)
