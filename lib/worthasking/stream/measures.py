"""How well an interactive classifier did, and how sure it is."""

from typing import Any

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike


@register_jitable
def emic(n_correct: Any, n_wrong: Any, n_asked: Any, beta: float = 0.5) -> Any:
    """The F-measure of an interactive classifier. The smaller β, the cheaper a question.

    >>> round(emic(n_correct=4, n_wrong=1, n_asked=2), 3)
    0.741
    """
    weight = 1 + beta * beta
    return weight * n_correct / (weight * (n_correct + n_wrong + n_asked) - n_asked)


def accuracy(n_correct: Any, n_wrong: Any) -> Any:
    """The share right among the rows decided alone; NaN if there are none.

    >>> float(accuracy(n_correct=4, n_wrong=1))
    0.8
    """
    with np.errstate(invalid="ignore"):
        return np.divide(n_correct, n_correct + n_wrong)


def interactivity(n_correct: Any, n_wrong: Any, n_asked: Any) -> Any:
    """The percentage of rows asked about.

    >>> interactivity(n_correct=5, n_wrong=1, n_asked=2)
    25.0
    """
    return 100 * n_asked / (n_correct + n_wrong + n_asked)


def max_probability(probabilities: ArrayLike) -> Any:
    """The paper's confidence: the probability of the predicted class, along the last axis.

    >>> float(max_probability([0.1, 0.7, 0.2]))
    0.7
    """
    return np.max(probabilities, axis=-1)
