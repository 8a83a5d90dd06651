"""Acid and de Campos: classifiers on a stream that ask an oracle when they are unsure."""

from worthasking.stream.auditing import Audited
from worthasking.stream.classifier import Decision, InteractiveClassifier
from worthasking.stream.engine import PAPER_STRATEGIES
from worthasking.stream.generators import DRIFTING, STREAMS, generate
from worthasking.stream.measures import accuracy, emic, interactivity, max_probability
from worthasking.stream.replaying import Run, replay
from worthasking.stream.thresholds import Ranking, best_threshold, threshold_table
from worthasking.stream.trees import HoeffdingTree, NaiveBayes

__all__ = [
    "DRIFTING", "PAPER_STRATEGIES", "STREAMS", "Audited", "Decision", "HoeffdingTree",
    "InteractiveClassifier", "NaiveBayes", "Ranking", "Run", "accuracy", "best_threshold", "emic",
    "generate", "interactivity", "max_probability", "replay", "threshold_table",
]  # fmt: skip
