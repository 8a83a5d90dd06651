import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from worthasking.stream import Ranking, best_threshold, threshold_table

CONFIDENCE = [1.00, 0.95, 0.90, 0.75, 0.74, 0.60, 0.57]
CORRECT = [True, True, False, True, True, False, True]
ROWS = st.lists(st.tuples(st.integers(0, 20).map(lambda n: n / 20), st.booleans()), max_size=40)
QUICK = settings(max_examples=150, derandomize=True, deadline=None)


def test_table_1():
    table = threshold_table(CONFIDENCE, CORRECT)
    assert table["emic"].round(3).tolist() == [0.455, 0.667, 0.526, 0.652, 0.741, 0.645, 0.714]
    assert best_threshold(CONFIDENCE, CORRECT) == 0.74


def test_table_2():
    table = threshold_table([*CONFIDENCE, 0.53], [*CORRECT, True])
    expected = [0.417, 0.625, 0.500, 0.625, 0.714, 0.625, 0.694, 0.750]
    assert table["emic"].round(3).tolist() == expected
    for correct, threshold in [(True, 0.53), (False, 0.74)]:
        ranking = Ranking(CONFIDENCE, CORRECT)
        ranking.add(0.53, correct)
        assert ranking.threshold == threshold


@QUICK
@given(ROWS, ROWS, st.sampled_from([0.25, 0.5, 1, 2]))
def test_the_online_threshold_is_that_of_a_full_search(first, later, beta):
    rows = [(0.5, True), *first]
    ranking = Ranking(*zip(*rows, strict=True), beta)
    for row in later:
        rows.append(row)
        ranking.add(*row)
        assert ranking.threshold == best_threshold(*zip(*rows, strict=True), beta)


@QUICK
@given(ROWS, ROWS)
def test_a_full_search_never_raises_the_threshold_for_a_row_below_it(first, later):
    rows = [(0.9, True), *first]
    for confidence, correct in later:
        before = best_threshold(*zip(*rows, strict=True))
        rows.append((before - 0.01 - confidence, correct))
        assert best_threshold(*zip(*rows, strict=True)) <= before


@QUICK
@given(ROWS, st.integers(0, 5))
def test_with_costs_no_threshold_is_cheaper(rows, question):
    ranking = Ranking(costs=(4, question))
    for row in rows:
        ranking.add(*row)

    def cost(threshold):
        return sum(question if sure < threshold else 4 * (not right) for sure, right in rows)

    assert cost(ranking.threshold) == min(map(cost, [np.inf, *(sure for sure, _ in rows)]))


@pytest.mark.parametrize("beta", [0.1, 0.5])
def test_a_long_ranking(beta):
    rng = np.random.default_rng(0)
    confidence = rng.random(30_000)
    correct = rng.random(30_000) < confidence
    ranking = Ranking(confidence[:20_000], correct[:20_000], beta)
    for row in zip(confidence[20_000:], correct[20_000:], strict=True):
        ranking.add(*row)
    assert ranking.threshold == best_threshold(confidence, correct, beta)
