import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worthasking.features import Features
from worthasking.pool import STRATEGIES, PurchasePlan, next_batch
from worthasking.pool.inputs import encoder

OURS = ["default", "coverage", "greedy_risk"]


def partly_labelled(n_rows=120, n_labels=30, n_columns=3):
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    return X, np.where(np.arange(n_rows) < n_labels, X[:, 0] > 0, np.nan)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from([None, None, "a", "b"])), max_size=12),
    st.integers(1, 8),
    st.sampled_from(list(STRATEGIES)),
    st.sampled_from([None, 2]),
)
def test_a_batch_is_distinct_unlabelled_rows(rows, size, strategy, n_candidates):
    X, y = np.array([[float(x)] for x, _ in rows]), [label for _, label in rows]
    batch = next_batch(X, y, size, strategy=strategy, n_candidates=n_candidates).tolist()
    assert len(set(batch)) == len(batch) == min(size, y.count(None))
    assert all(y[row] is None for row in batch)


@pytest.mark.parametrize("strategy", OURS)
@pytest.mark.parametrize("known", [[], ["a"], ["a", "b"]])
@pytest.mark.parametrize("seed", range(3))
def test_twins_wait_until_nothing_else_is_left(strategy, known, seed):
    X = np.array([0.5, 0.5, 0.5, 0.4, 0, 1][: 4 + len(known)])[:, None]
    batch = next_batch(X, [None] * 4 + known, 2, seed, strategy)
    assert sorted(X[batch, 0]) == [0.4, 0.5]


def test_a_few_different_rows_are_found_in_a_large_pool_of_twins():
    X = np.zeros((50_000, 2))
    X[[7, 30_000, 49_999], 0] = 1, 2, 3
    assert sorted(X[next_batch(X, [None] * len(X), 4), 0]) == [0, 1, 2, 3]


@pytest.mark.parametrize("n_labels", [0, 3])
def test_without_two_classes_the_batch_is_spread_out(n_labels):
    groups = np.arange(400) % 8
    X = 10 * np.eye(8)[groups] + np.random.default_rng(0).normal(size=(400, 8))
    batch = next_batch(X, ["a"] * n_labels + [None] * (400 - n_labels), 8 - n_labels)
    assert sorted(groups[batch]) == list(range(n_labels, 8))


@pytest.mark.parametrize(
    "recode",
    [
        lambda y: y.map({0: "no", 1: "yes"}),
        lambda y: y.map({0: "no", 1: "yes"}).fillna(""),
        lambda y: y.map({0: 9, 1: 2}).astype("Int64"),
        lambda y: y.astype("boolean"),
        lambda y: y.astype("category").cat.add_categories([7]),
        lambda y: [None if np.isnan(label) else ("class", label) for label in y],
    ],
)
def test_the_form_of_the_labels_and_the_index_do_not_matter(recode):
    X, y = partly_labelled()
    index = np.arange(len(y))[::-1] // 2
    batch = next_batch(pd.DataFrame(X, index), recode(pd.Series(y, index)))
    assert batch.tolist() == next_batch(X, y).tolist()


@pytest.mark.parametrize("n_rows", [120, 3_000])
@pytest.mark.parametrize("column", ["id", "row", "constant", "empty"])
def test_columns_that_say_nothing_change_nothing(column, n_rows):
    X, y = partly_labelled(n_rows)
    table = pd.DataFrame(X, columns=list("abc"))
    values = {"id": np.arange(n_rows) * 1.0, "row": np.arange(n_rows), "constant": 3.0}
    wider = table.assign(**{column: values.get(column, np.nan)})
    assert next_batch(wider, y).tolist() == next_batch(table, y).tolist()


def test_the_quick_encoding_of_floats_equals_the_general_one():
    X = partly_labelled()[0] * [1e-9, 1, 1e9] + [0, 1e6, 0]
    np.testing.assert_allclose(encoder(X)(X + 1e-9), Features().fit(X).transform(X + 1e-9), 0, 1e-7)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_raw_table(strategy):
    topics = [
        "my parcel is late again",
        "please refund my card payment",
        "cannot log in to the app",
    ]
    table = pd.DataFrame(
        {
            "text": [f"{topics[i % 3]} {i}" for i in range(90)],
            "day": pd.date_range("2024-01-01", periods=90),
            "home": ["rent", "own", None] * 30,
            "age": [np.nan, *np.linspace(20, 60, 89)],
        }
    )
    before, y = table.copy(), ["a", "b"] + [None] * 88
    assert len(set(next_batch(table, y, 10, strategy=strategy)) - {0, 1}) == 10
    pd.testing.assert_frame_equal(table, before)


def test_one_wild_value_does_not_hide_the_rest():
    X = np.append(np.repeat([0.0, 1, 2], 50) + np.linspace(0, 0.1, 150), 1e12)[:, None]
    assert {0, 1, 2} <= set(X[next_batch(X, [None] * 151, 4), 0].round())


@pytest.mark.parametrize("value", [np.inf, -1e300])
def test_unusable_numbers_are_named_even_outside_the_sample(value):
    X, y = partly_labelled(20_000)
    X[12_345, 1] = value
    with pytest.raises(ValueError, match="row 12345, column 1"):
        next_batch(X, y)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch_size": 0}, "batch_size"),
        ({"batch_size": 2.5}, "batch_size"),
        ({"seed": -1}, "seed"),
        ({"sigma": 0}, "sigma"),
        ({"strategy": "riks"}, "one of default, random"),
        ({"strategy": lambda pool: [1]}, "each of the 90 candidates"),
        ({"strategy": lambda pool: pool.candidates * np.nan}, "NaN"),
        ({"y": [None]}, "one label for each of 120 rows"),
        ({"y": pd.Series(np.linspace(0, 1, 120), name="price")}, "'price'.*measurements"),
    ],
)
def test_bad_input_is_named(options, message):
    X, y = partly_labelled()
    with pytest.raises(ValueError, match=message):
        next_batch(X, **{"y": y, **options})


def test_ties_follow_the_seed():
    X, y = partly_labelled()
    first, again, other = (next_batch(X, y, 8, seed, "random").tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_a_new_process_with_more_threads_gives_the_same_batch(tmp_path):
    X, y = partly_labelled(5_000, 200, 30)
    np.savez(tmp_path / "pool.npz", X=X, y=y)
    code = "import numpy, worthasking.pool as p; print(p.next_batch(**numpy.load('pool.npz')))"
    threads = {**os.environ, "OPENBLAS_NUM_THREADS": "3"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=threads)
    assert printed.decode().strip() == str(next_batch(X, y))


def test_a_plan_can_be_the_batch_size():
    X, y = partly_labelled()
    assert len(next_batch(X, y, PurchasePlan(1, 4))) == PurchasePlan(1, 4).batch_size(X, y) == 15


@pytest.mark.parametrize(
    ("strategy", "size", "n_labels"),
    [("default", 16, 100), ("default", 600, 0), ("default", 16, 20_000), ("uncertainty", 16, 100)],
)
def test_a_million_rows_need_little_more_memory_than_the_rows(strategy, size, n_labels):
    X, y = partly_labelled(1_000_000, n_labels, 5)
    next_batch(X[:200], y[:200], strategy=strategy)
    tracemalloc.start()
    batch = next_batch(X, y, size, strategy=strategy)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(batch)) == size and batch.min() >= n_labels
    assert peak < 4 * X.nbytes


def test_long_work_reports_progress(monkeypatch):
    shown = []
    spy = lambda items, description: shown.append(description) or items  # noqa: E731
    monkeypatch.setattr("worthasking.pool.parzen.progress", spy)
    next_batch(*partly_labelled(1_000_000, 100), strategy="uncertainty")
    assert shown
