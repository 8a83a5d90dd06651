"""The default strategy, the purchase plan and the stopping rule on 34 tables.

    python -m benchmarks.pool_quality [PART ...] [--splits N]

The parts are the names in `PARTS`. All of them take about an hour of CPU time.
"""

import argparse
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from benchmarks import pool_data
from benchmarks.pool_data import HELD_OUT, LARGE_POOLS, TUNING
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.pool import Badge, Clue, MaxHerding, TypiClust
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from worthasking.parallel import run_all
from worthasking.pool import (
    Pool,
    PurchasePlan,
    best_sigma,
    compare_curves,
    learning_curve,
    stopping_point,
    summarise_curves,
)
from worthasking.pool.greedy import typical_distance
from worthasking.pool.inputs import encoder

TABLES = TUNING + HELD_OUT
ROUND_COSTS = (1, 10, 100)
FIXED_SIZES = (1, 2, 4, 8, 16, 32, 64, 128, 256)


def prepared(name: str, seed: int, n_pool: int | None = None) -> tuple[Callable, Any, Any]:
    """`learning_curve` on one split, encoded once, and that split's pool."""
    X, y, X_test, y_test = pool_data.split(name, seed, n_pool)
    encode = encoder(X)
    X, X_test = encode(X), encode(X_test)
    return partial(learning_curve, X, y, X_test, y_test, seed=seed, sigma=best_sigma(X, y)), X, y


def as_utilities(pool: Pool, order: np.ndarray) -> np.ndarray:
    """Utilities under which rows are picked in this order."""
    utilities = np.zeros(len(pool.X))
    utilities[order] = np.arange(len(order), 0, -1)
    return utilities[pool.candidates]


def max_herding(seed: int, **settings: Any) -> Callable:
    """MaxHerding reads no labels, so one long query gives its order for every batch size."""
    order: list[int] = []

    def strategy(pool: Pool) -> np.ndarray:
        if not order:
            y = np.where(pool.codes < 0, np.nan, 0)
            peer = MaxHerding(random_state=seed, **settings)
            order.extend(peer.query(pool.X, y, batch_size=len(pool.candidates)))
        return as_utilities(pool, np.array(order))

    return strategy


def other_peer(kind: type, size: int, seed: int, pool: Pool) -> np.ndarray:
    """A peer that needs a classifier gets the scorer's own σ."""
    gamma, y = {"gamma": 0.5 / pool.sigma**2}, np.where(pool.codes < 0, np.nan, pool.codes)
    classes = np.arange(pool.n_classes)
    window = ParzenWindowClassifier(classes=classes, class_prior=1e-3, metric_dict=gamma)
    model = [] if kind is TypiClust else [window]
    with warnings.catch_warnings(action="ignore"), suppress(UnboundLocalError):
        size = min(size, len(pool.candidates))
        return as_utilities(pool, kind(random_state=seed).query(pool.X, y, *model, batch_size=size))
    return np.zeros(len(pool.candidates))  # TypiClust fails when it runs out of distinct clusters


def each_split(job: Callable, names: Any, n_splits: int) -> pd.DataFrame:
    """The tables that `job(name, seed)` gives, as one."""
    jobs = [(name, seed) for name in names for seed in range(n_splits)]
    parts = zip(jobs, run_all(job, jobs, job.__name__), strict=True)
    return pd.concat([part.assign(table=name, split=seed) for (name, seed), part in parts])


def with_means(table: pd.DataFrame) -> pd.DataFrame:
    """A table with a row for each data set, and then the means."""
    groups = {"tuning": TUNING, "held out": HELD_OUT, "all": TABLES}
    means = {f"mean, {key}": table[table.index.isin(names)].mean() for key, names in groups.items()}
    return pd.concat([table, pd.DataFrame(means).T])


def deficiencies(curves: pd.DataFrame, by: str) -> pd.DataFrame:
    """Deficiency for each table, strategy and value of `by`."""
    table = compare_curves(curves, ["table", by]).query("strategy != 'random'")
    return with_means(table.pivot_table("deficiency", "table", [by, "strategy"], sort=False))


def _strategy_curves(name: str, seed: int, everyone: bool = False) -> pd.DataFrame:
    curve, X, _ = prepared(name, seed)
    gamma = {"gamma": 8 / typical_distance(X) ** 2}  # σ is a quarter of the median distance
    named: dict[str, Any] = {"random": "random", "default": "default"}
    if not everyone:
        named["MaxHerding"] = max_herding(seed)
        named["MaxHerding, tuned"] = max_herding(seed, normalize_samples=False, metric_dict=gamma)
    curves = []
    for size in (8, 16):
        if everyone:
            named |= {ours: ours for ours in ("coverage", "greedy_risk")}
            named |= {
                k.__name__: partial(other_peer, k, size, seed) for k in (Badge, Clue, TypiClust)
            }
        curves += [curve(rule, size).assign(strategy=key, n=size) for key, rule in named.items()]
    return pd.concat(curves).drop(columns="bought")


def strategies(n_splits: int) -> pd.DataFrame:
    """Deficiency against random, beside MaxHerding as it comes and with a better kernel."""
    return deficiencies(each_split(_strategy_curves, TABLES, n_splits), "n")


def others(n_splits: int) -> pd.DataFrame:
    """The slower strategies, on a twentieth of the splits. Only the means are sure enough."""

    def curves(name: str, seed: int) -> pd.DataFrame:
        return _strategy_curves(name, seed, everyone=True)

    return deficiencies(each_split(curves, TABLES, max(n_splits // 20, 1)), "n").tail(3)


def models(n_splits: int) -> pd.DataFrame:
    """Area gained on random for other classifiers, n = 16, on a tenth of the splits."""
    scorers = {
        "logistic": LogisticRegression(),
        "forest": RandomForestClassifier(20, random_state=0),
    }

    def curves(name: str, seed: int) -> pd.DataFrame:
        curve = prepared(name, seed)[0]
        return pd.concat(
            curve(rule, 16, classifier=model, max_labels=98).assign(strategy=rule, model=key)
            for rule in ("random", "default")
            for key, model in scorers.items()
        )

    table = compare_curves(each_split(curves, TABLES, max(n_splits // 10, 1)), ["table", "model"])
    gains = table.query("strategy == 'default'").pivot_table(
        "area_gain", "table", "model", sort=False
    )
    return with_means(gains)


def plan(n_splits: int) -> pd.DataFrame:
    """The plan's mean cost to 99% of the full-pool AUC, over that of the best fixed size."""

    def needs(name: str, seed: int) -> pd.DataFrame:
        curve, X, _ = prepared(name, seed)

        def needed(size: Any) -> pd.DataFrame:
            for limit in (24, 96, len(X)):  # most curves get there long before the pool ends
                summary = summarise_curves(curve(batch_size=size, max_labels=limit))
                if summary.labels_needed[0] < limit:
                    break
            return summary

        sizes = {size: size for size in FIXED_SIZES}
        sizes |= {f"plan {cost}": PurchasePlan(1, cost) for cost in ROUND_COSTS}
        return pd.concat(needed(size).assign(size=str(key)) for key, size in sizes.items())

    runs = each_split(needs, TABLES, n_splits)
    means = runs.groupby(["table", "size"], sort=False)[["labels_needed", "rounds_needed"]].mean()
    ratios = {}
    for cost in ROUND_COSTS:
        totals = PurchasePlan(1, cost).cost(means.labels_needed, means.rounds_needed).unstack()
        best = totals[[str(size) for size in FIXED_SIZES]].min(axis=1)
        ratios[f"round costs {cost}"] = totals[f"plan {cost}"] / best
    return with_means(pd.DataFrame(ratios).loc[list(TABLES)])


def _stops(name: str, seed: int, n_pool: int | None = None) -> pd.DataFrame:
    curve, X, y = prepared(name, seed, n_pool)
    points = curve(batch_size=64 if n_pool else 16)
    stop = stopping_point(X, y, points)
    stays = points.n_labels[points.full_auc - points.auc > 0.01].to_numpy().max(initial=0)
    return pd.DataFrame(
        {
            "within 0.01": [stop.full_auc - stop.auc <= 0.01],
            "share bought": stop.n_labels / len(X),
            "with hindsight": points.n_labels[points.n_labels > stays].min() / len(X),
        }
    )


def stopping(n_splits: int) -> pd.DataFrame:
    """Stops in batches of 16. Hindsight is the share from which the curve stays within 0.01."""
    runs = each_split(_stops, TABLES, n_splits)
    return with_means(runs.drop(columns="split").groupby("table", sort=False).mean())


def stopping_large(n_splits: int) -> pd.DataFrame:
    """The same on pools of 1,200 to 2,000 rows, in batches of 64, on a fifth of the splits."""

    def stops(name: str, seed: int) -> pd.DataFrame:
        return _stops(name, seed, LARGE_POOLS[name])

    runs = each_split(stops, LARGE_POOLS, max(n_splits // 5, 1))
    return with_means(runs.drop(columns="split").groupby("table", sort=False).mean())


def preselection(n_splits: int) -> pd.DataFrame:
    """Area gained on random by 194 labels from 3,000 rows, on a fifth of the splits."""
    names, sizes = ("credit", "hpc", "spam", "churn"), (100, 300, 1_000, 3_000)

    def curves(name: str, seed: int) -> pd.DataFrame:
        curve = partial(prepared(name, seed, 3_000)[0], batch_size=16, max_labels=194)
        parts = [curve(n_candidates=n).assign(strategy=f"{n} candidates") for n in sizes]
        return pd.concat([curve("random").assign(strategy="random"), *parts])

    table = compare_curves(each_split(curves, names, max(n_splits // 5, 1)), "table")
    gains = table.query("strategy != 'random'").pivot_table(
        "area_gain", "table", "strategy", sort=False
    )
    return pd.concat([gains, gains.mean().to_frame("mean").T])


PARTS = {
    part.__name__: part
    for part in (strategies, others, models, plan, stopping, stopping_large, preselection)
}


def main(parts: Any = tuple(PARTS), n_splits: int = 100) -> None:
    """Print a table for each part."""
    for name in parts:
        print(f"\n{name}: {PARTS[name].__doc__}")
        print(PARTS[name](n_splits).round(4).to_string(), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--splits", type=int, default=100)
    arguments = parser.parse_args()
    main(arguments.parts, arguments.splits)
