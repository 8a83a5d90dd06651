"""Long work on all cores, with a progress bar."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from worthasking.paths import RESULTS_VARIABLE

Result = TypeVar("Result")


def progress(items: Iterable[Any], description: str, total: int | None = None) -> Iterable[Any]:
    """Yield the items, and show a progress bar once that has taken over a second.

    >>> list(progress("ab", "letters"))
    ['a', 'b']
    """
    if RESULTS_VARIABLE in os.environ:  # the runner passes a bar made of text on to the terminal
        from tqdm import tqdm
    else:
        from tqdm.auto import tqdm
    return tqdm(items, description, total, leave=False, delay=1)


def run_all(
    function: Callable[..., Result],
    jobs: Iterable[tuple[Any, ...]],
    description: str,
    threads: bool = False,
) -> list[Result]:
    """Call `function(*job)` for each job, and return the results in the jobs' order.

    Threads start at once, and suit work that stays inside compiled code; processes suit the rest.

    >>> run_all(pow, [(2, 3), (3, 2)], "powers", threads=True)
    [8, 9]
    """
    jobs = list(jobs)
    pool = Parallel(-1, return_as="generator", prefer="threads" if threads else "processes")
    with threadpool_limits(1):  # the jobs already fill the cores
        return list(progress(pool(delayed(function)(*job) for job in jobs), description, len(jobs)))
