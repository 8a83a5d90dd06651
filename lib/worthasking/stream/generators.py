"""Synthetic streams with the distributions of MOA's generators, though not its random numbers."""

from collections.abc import Callable
from difflib import get_close_matches
from inspect import signature
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

Rows = tuple[dict[str, Any], np.ndarray]  # the columns by name, and the labels
LEVELS = pd.CategoricalDtype([f"level{i}" for i in range(5)])
CARS = pd.CategoricalDtype([f"car{i:02}" for i in range(1, 21)])
ZIPCODES = pd.CategoricalDtype([f"zipcode{i}" for i in range(9)])
VALUES = pd.CategoricalDtype([f"value{i}" for i in range(1, 6)])


def _uniform(rng: Generator, n_rows: int, low: float = 0, high: float = 1) -> np.ndarray:
    """A column with a generator of its own, so that a short stream is the start of a long one."""
    return rng.spawn(1)[0].uniform(low, high, n_rows)


def _category(rng: Generator, n_rows: int, kind: pd.CategoricalDtype) -> pd.Categorical:
    codes = _uniform(rng, n_rows, 0, len(kind.categories)).astype(np.int8)
    return pd.Categorical.from_codes(codes, dtype=kind, validate=False)


def _agrawal(rng: Generator, n_rows: int, function: int, *, perturbation: float = 0.05) -> Rows:
    """Loan applicants, sorted by one of ten rules (Agrawal, Imielinski and Swami, 1993)."""
    salary, loan = _uniform(rng, n_rows, 20e3, 150e3), _uniform(rng, n_rows, 0, 500e3)
    commission = _uniform(rng, n_rows, 10e3, 75e3) * (salary < 75e3)
    age, hyears = np.floor(_uniform(rng, n_rows, 20, 81)), np.floor(_uniform(rng, n_rows, 1, 31))
    elevel, car, zipcode = (_category(rng, n_rows, kind) for kind in (LEVELS, CARS, ZIPCODES))
    house_price = 100e3 * (9 - zipcode.codes)
    hvalue = house_price * _uniform(rng, n_rows, 0.5, 1.5)
    income, level = salary + commission, elevel.codes
    young, old = age < 40, age >= 60

    def by_age(value: np.ndarray, *ranges: tuple[int, int], unit: int = 1_000) -> np.ndarray:
        inside = [(low * unit <= value) & (value <= high * unit) for low, high in ranges]
        return (young & inside[0]) | (~young & ~old & inside[1]) | (old & inside[2])

    rules: dict[int, Callable[[], np.ndarray]] = {
        1: lambda: young | old,
        2: lambda: by_age(salary, (50, 100), (75, 125), (25, 75)),
        3: lambda: by_age(level, (0, 1), (1, 3), (2, 4), unit=1),
        4: lambda: np.where(rules[3](), by_age(salary, (25, 75), (50, 100), (50, 100)), rules[2]()),
        5: lambda: np.where(
            rules[2](),
            by_age(loan, (100, 300), (200, 400), (300, 500)),
            by_age(loan, (200, 400), (300, 500), (100, 300)),
        ),
        6: lambda: by_age(income, (50, 100), (75, 125), (25, 75)),
        7: lambda: 2 * income / 3 - loan / 5 > 20e3,
        8: lambda: 2 * income / 3 - 5e3 * level > 20e3,
        9: lambda: 2 * income / 3 - 5e3 * level - loan / 5 > 10e3,
        10: lambda: 2 * income / 3 - 5e3 * level + hvalue * (hyears - 20).clip(0) / 50 > 10e3,
    }
    labels = ~rules[function]()
    rules.clear()  # the rules refer to each other, and would keep the columns in memory

    def perturbed(value: np.ndarray, low: float, high: float, span: Any = None) -> np.ndarray:
        if perturbation:
            shift = _uniform(rng, n_rows, -perturbation, perturbation)
            shift *= high - low if span is None else span
            value += shift
            value.clip(low, high, out=value)
        return value

    return {
        "salary": perturbed(salary, 20e3, 150e3),
        "commission": (commission > 0) * perturbed(commission, 10e3, 75e3),
        "age": perturbed(age, 20, 80).round(),
        "elevel": elevel,
        "car": car,
        "zipcode": zipcode,
        "hvalue": perturbed(hvalue, 0, 135e3, span=house_price),  # MOA's clip, which most exceed
        "hyears": perturbed(hyears, 1, 30).round(),
        "loan": perturbed(loan, 0, 500e3),
    }, labels


def _sea(rng: Generator, n_rows: int, limit: float, *, noise: float = 0.1) -> Rows:
    """Three numbers, of which the first two decide (Street and Kim, 2001)."""
    columns = {f"x{i}": _uniform(rng, n_rows, 0, 10) for i in (1, 2, 3)}
    return columns, (columns["x1"] + columns["x2"] > limit) ^ (_uniform(rng, n_rows) < noise)


def _hyperplane(
    rng: Generator, n_rows: int, *, n_numeric: int = 10, noise: float = 0.05, rotation: float = 0
) -> Rows:
    """The sides of a plane through a cube's centre (Hulten, Spencer and Domingos, 2001)."""
    columns = {f"x{i + 1}": _uniform(rng, n_rows) for i in range(n_numeric)}
    flipped, height = _uniform(rng, n_rows) < noise, np.zeros(n_rows)
    for column in columns.values():
        weight: Any = rng.random()
        if rotation:  # a step at every row, in a direction that turns round one time in ten
            turns = np.where(_uniform(rng, n_rows) < 0.1, -1, 1)
            weight += rotation * turns.cumprod().cumsum()
        height += weight * (column - 0.5)
    return columns, (height >= 0) ^ flipped


def _tree(
    rng: Generator,
    n_rows: int,
    classes: int,
    *,
    n_categorical: int = 5,
    n_numeric: int = 5,
    depth: int = 5,
) -> Rows:
    """The leaves of a random decision tree (Domingos and Hulten, 2000)."""
    categories = {f"c{i + 1}": _category(rng, n_rows, VALUES) for i in range(n_categorical)}
    numbers = {f"x{i + 1}": _uniform(rng, n_rows) for i in range(n_numeric)}
    labels = np.empty(n_rows, dtype=int)

    def grow(rows: np.ndarray, level: int, ranges: dict[str, tuple[float, float]]) -> None:
        if level >= depth or (level >= 3 and rng.random() < 0.15):
            labels[rows] = rng.integers(classes)
        elif (name := list(ranges)[rng.integers(len(ranges))]) in categories:
            codes, unused = categories[name].codes[rows], {**ranges}
            del unused[name]
            for code in range(len(VALUES.categories)):
                grow(rows.compress(codes == code), level + 1, unused)
        else:
            low, high = ranges[name]
            cut = rng.uniform(low, high)
            left = numbers[name][rows] < cut
            grow(rows.compress(left), level + 1, ranges | {name: (low, cut)})
            grow(rows.compress(~left), level + 1, ranges | {name: (cut, high)})

    grow(np.arange(n_rows), 0, dict.fromkeys([*categories, *numbers], (0, 1)))
    return {**categories, **numbers}, labels


class Stream(NamedTuple):
    """A named stream. MOA's hyperplanes declare up to five classes, and emit two."""

    family: str
    concept: dict[str, float]
    declared_classes: int = 2


FAMILIES: dict[str, Callable[..., Rows]] = {
    "agrawal": _agrawal,
    "hyperplane": _hyperplane,
    "sea": _sea,
    "tree": _tree,
}
STREAMS = {
    **{f"agrawal{i:02}": Stream("agrawal", {"function": i}) for i in range(1, 11)},
    "hyperpl01": Stream("hyperplane", {}),
    "hyperpl02": Stream("hyperplane", {}, 3),
    "hyperpl03": Stream("hyperplane", {"n_numeric": 50}, 5),
    **{f"sea{i:02}": Stream("sea", {"limit": limit}) for i, limit in enumerate([8, 9, 7, 9.5], 1)},
    "tree01": Stream("tree", {"classes": 2}),
    "tree02": Stream("tree", {"classes": 3}, 3),
    "tree03": Stream("tree", {"classes": 5, "n_categorical": 10, "n_numeric": 40}, 5),
}
DRIFTING = {  # the stream before the change, and the stream after it
    **{
        f"agrawal{i:02}-{i + 1:02}": (f"agrawal{i:02}", f"agrawal{i + 1:02}")
        for i in (1, 3, 5, 7, 9)
    },
    "sea03-04": ("sea03", "sea04"),
}
_HIGHEST = {"perturbation": 1, "noise": 1, "rotation": 1, "depth": 10}
_WHOLE = ("n_rows", "seed", "depth", "n_categorical", "n_numeric")


def generate(
    name: str, n_rows: int = 101_000, seed: int = 1, **settings: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """The attributes and the classes (0, 1, ...) of one of `STREAMS` or `DRIFTING`.

    The settings, with MOA's defaults: `perturbation=0.05` for Agrawal, `noise=0.1` for SEA,
    `noise=0.05` and `rotation=0` (each weight's step per row; try 0.001) for hyperplanes, and
    `depth=5` for trees. Hyperplanes and trees take `n_numeric` attributes, trees `n_categorical`
    too. A drifting stream changes at row `change_at` (51,000 of 101,000, or in proportion), at once
    or along a sigmoid `width` rows wide.

    >>> X, y = generate("sea01", n_rows=1_000, noise=0)
    >>> X.shape, bool((y == (X["x1"] + X["x2"] > 8)).all())
    ((1000, 3), True)
    """
    if name not in (names := [*STREAMS, *DRIFTING]):
        nearest = get_close_matches(str(name), names, n=1)
        hint = f"did you mean {nearest[0]}?" if nearest else f"there are {', '.join(names)}"
        raise ValueError(f"unknown stream {name!r}: {hint}")
    first, *later = (STREAMS[part] for part in DRIFTING.get(name, [name]))
    make = FAMILIES[first.family]
    accepted = [p.name for p in signature(make).parameters.values() if p.kind == p.KEYWORD_ONLY]
    accepted += ["change_at", "width"] if later else []
    for key, value in {**settings, "n_rows": n_rows, "seed": seed}.items():
        if key in settings and key not in accepted:
            raise ValueError(f"{name} has no setting {key}: it has {', '.join(accepted)}")
        kind, noun = (Integral, "whole number") if key in _WHOLE else (Real, "number")
        low, high = int(key in ("n_rows", "n_numeric")), _HIGHEST.get(key, np.inf)
        if not (isinstance(value, kind) and low <= float(value) <= high):
            bounds = f"from {low} to {high}" if high < np.inf else f"of at least {low}"
            raise ValueError(f"{key} should be a {noun} {bounds}, not {value!r}")

    change_at, width = settings.pop("change_at", n_rows * 51 // 101), settings.pop("width", 0)
    rng = np.random.default_rng(seed)
    columns, labels = make(rng, n_rows, **first.concept | settings)
    for second in later:  # the same seed gives the same attributes, under the other concept
        _, new_labels = make(np.random.default_rng(seed), n_rows, **second.concept | settings)
        changed = np.arange(n_rows) >= rng.logistic(change_at, width / 4, n_rows)
        labels = np.where(changed, new_labels, labels)
    return pd.DataFrame(columns, copy=False), pd.Series(
        labels.astype(int), name="class", copy=False
    )
