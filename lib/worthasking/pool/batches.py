"""From a strategy's utilities to the next batch of rows."""

from collections.abc import Callable, Generator
from typing import Any

import numpy as np
import pandas as pd

from worthasking.features import Floats
from worthasking.parallel import progress
from worthasking.pool import greedy, strategies
from worthasking.pool.inputs import UNLABELLED, Ints, encoder, label_codes, require_count
from worthasking.pool.planning import PurchasePlan
from worthasking.pool.strategies import Pool

Strategy = Callable[[Pool], Any]

STRATEGIES: dict[str, Strategy] = {
    "default": greedy.guided_coverage,
    "random": strategies.random,
    "uncertainty": strategies.uncertainty,
    "risk_as_printed": strategies.risk_as_printed,
    "risk": strategies.risk,
    "greedy_risk": greedy.greedy_risk,
    "coverage": greedy.coverage,
}
# The work of these grows with the square of the pool, so they see only so many candidates.
PRESELECTED = {"default": 1_000, "coverage": 1_000, "greedy_risk": 1_000, "risk": 5_000}
PICKED, TWIN, FRESH = range(3)


def next_batch(
    X: Any,
    y: Any,
    batch_size: int | PurchasePlan = 16,
    seed: int = 0,
    strategy: str | Strategy = "default",
    sigma: float | None = None,
    n_candidates: int | None = None,
) -> Ints:
    """The positions of the rows to label next, best first. `y` is missing where unlabelled.

    `strategy` is one of `STRATEGIES`, or a function from a `Pool` to its candidates' utilities.
    `sigma` is for the paper's strategies; the labels in `y` choose it otherwise. From a large
    pool, `n_candidates` rows are pre-selected at random.

    >>> next_batch([[0.0], [0.1], [5.0], [5.1], [5.2]], ["a", None, None, None, None], 1).tolist()
    [3]
    """
    codes, _ = label_codes(y, len(X))
    picker = Picker(strategy, n_candidates, seed)
    if isinstance(batch_size, PurchasePlan):
        batch_size = batch_size.batch_size(X, y)
    else:
        require_count("batch_size", batch_size)
    if not (codes == UNLABELLED).any():
        return np.array([], dtype=np.intp)
    encode = encoder(X)
    return picker.batch(lambda rows: Pool(encode(X, rows), codes[rows], sigma), codes, batch_size)


class Picker:
    """The one seeded way from any strategy to a batch.

    >>> codes = np.array([0, -1, -1])
    >>> Picker(lambda pool: [1, 2]).batch(lambda rows: Pool(np.eye(3), codes), codes, 2).tolist()
    [2, 1]
    """

    def __init__(self, strategy: str | Strategy, n_candidates: int | None = None, seed: int = 0):
        if not callable(strategy) and strategy not in STRATEGIES:
            names = ", ".join(STRATEGIES)
            raise ValueError(f"strategy should be a function or one of {names}, not {strategy!r}")
        require_count("seed", seed, least=0)
        if n_candidates is not None:
            require_count("n_candidates", n_candidates)
        self.utilities = strategy if callable(strategy) else STRATEGIES[strategy]
        usual = (n for name, n in PRESELECTED.items() if STRATEGIES[name] is self.utilities)
        self.n_candidates, self.seed = n_candidates or next(usual, None), seed

    def batch(self, pool_of: Callable[[Any], Pool], codes: Ints, size: int) -> Ints:
        """Pick `size` unlabelled rows. `pool_of(rows)` gives the `Pool` of some rows, or of all."""
        is_free = codes == UNLABELLED
        n_free = int(np.count_nonzero(is_free))
        rng, size = np.random.default_rng([self.seed, n_free]), min(size, n_free)
        if not self.n_candidates or n_free <= self.n_candidates:
            return self._pick(pool_of(slice(None)), size, rng)
        # A batch too large to choose from one sample comes in parts, each from a sample of its own.
        labelled, step = np.flatnonzero(~is_free), max(self.n_candidates // 4, 1)
        starts, parts, distinct = range(0, size, step), [], None
        for start in progress(starts, "parts of the batch") if size > step else starts:
            rows = np.sort(np.concatenate([labelled, self._sample(is_free, rng)]))
            pool, wanted = pool_of(rows), min(step, size - start)
            prints = _prints(pool.X)
            if len(np.unique(prints)) - len(np.unique(prints[pool.labelled])) < wanted:
                # The sample is mostly twins, so search the whole pool for rows that differ.
                if distinct is None:
                    every = pd.Series(_prints(pool_of(slice(None)).X))
                    distinct = ~(every.duplicated() | every.isin(every[labelled])).to_numpy()
                rows = np.union1d(rows, self._sample(is_free & distinct, rng))
                pool = pool_of(rows)
            parts.append(rows[self._pick(pool, wanted, rng)])
            is_free[parts[-1]] = False
        return np.concatenate(parts)

    def _sample(self, is_free: Any, rng: np.random.Generator) -> Ints:
        free = np.flatnonzero(is_free)
        return rng.choice(free, min(self.n_candidates or len(free), len(free)), replace=False)

    def _pick(self, pool: Pool, size: int, rng: np.random.Generator) -> Ints:
        utilities = self.utilities(pool)
        if not isinstance(utilities, Generator):
            return pool.candidates[_best(_checked(utilities, pool), size, rng)]
        # The twin of a row that is picked or labelled waits until no fresh row is left.
        prints = _prints(pool.X)
        prints, seen = prints[pool.candidates], prints[pool.labelled]
        standing = np.where(np.isin(prints, seen), TWIN, FRESH)
        places: list[int] = []
        while len(places) < size:
            scores = _checked(utilities.send(places[-1]) if places else next(utilities), pool)
            is_allowed = standing == standing.max()
            (tied,) = (is_allowed & (scores == scores[is_allowed].max())).nonzero()
            places.append(int(rng.choice(tied) if len(tied) > 1 else tied[0]))
            standing[is_allowed & (prints == prints[places[-1]])] = TWIN
            standing[places[-1]] = PICKED
        return pool.candidates[places]


def _prints(X: Floats) -> Floats:
    """A number for each row, which only its twins share."""
    return np.einsum("ij,j->i", X, np.cos(1 + np.arange(X.shape[1])))


def _checked(utilities: Any, pool: Pool) -> Floats:
    scores = np.asarray(utilities, dtype=float)
    if scores.shape != pool.candidates.shape or np.isnan(scores).any():
        raise ValueError(
            f"a strategy should give a number for each of the {len(pool.candidates)} candidates, "
            f"not {'NaN' if np.isnan(scores).any() else f'an array of shape {scores.shape}'}"
        )
    return scores


def _best(scores: Floats, size: int, rng: np.random.Generator) -> Ints:
    """The places of the highest scores, with ties broken at random."""
    top = rng.permutation(np.flatnonzero(scores >= np.partition(scores, -size)[-size]))
    return top[np.argsort(-scores[top], kind="stable")[:size]]
