"""Pools: which unlabelled rows to buy labels for, how many at a time, and when to stop."""

from worthasking.pool.auc import weighted_auc
from worthasking.pool.batches import STRATEGIES, next_batch
from worthasking.pool.curves import learning_curve, stopping_point
from worthasking.pool.parzen import ParzenWindow, best_sigma, sigma_errors
from worthasking.pool.planning import Advice, PurchasePlan, stopping_advice
from worthasking.pool.strategies import PAPER_STRATEGIES, Pool, risk
from worthasking.pool.summaries import compare_curves, summarise_curves

__all__ = [
    "PAPER_STRATEGIES",
    "STRATEGIES",
    "Advice",
    "ParzenWindow",
    "Pool",
    "PurchasePlan",
    "best_sigma",
    "compare_curves",
    "learning_curve",
    "next_batch",
    "risk",
    "sigma_errors",
    "stopping_advice",
    "stopping_point",
    "summarise_curves",
    "weighted_auc",
]
