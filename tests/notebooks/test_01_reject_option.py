import pandas as pd
import pytest


@pytest.fixture(scope="module")
def table(run_notebook):
    folder = run_notebook("01_reject_option")
    return lambda name: pd.read_csv(folder / f"{name}.csv")


def test_tables_1_and_2_are_the_papers_to_the_printed_digit(table):
    first, second = table("table1"), table("table2")
    assert first["n_correct"].tolist() == [1, 2, 2, 3, 4, 4, 5]
    assert first["n_wrong"].tolist() == [0, 0, 1, 1, 1, 2, 2]
    assert first["emic"].round(3).tolist() == [0.455, 0.667, 0.526, 0.652, 0.741, 0.645, 0.714]
    assert second["n_asked"].tolist() == [7, 6, 5, 4, 3, 2, 1, 0]
    assert second["emic"].round(3).tolist() == [0.417, 0.625, 0.5, 0.625, 0.714, 0.625, 0.694, 0.75]


def test_the_closed_form_is_nearly_as_good_as_the_search(table):
    found = table("closed_form")
    assert (found["emic_searched"] - found["emic_formula"]).between(0, 0.01).all()


def test_a_larger_beta_asks_less(table):
    assert table("betas")["interactivity"].is_monotonic_decreasing


def test_the_threshold_falls_and_never_rises(table):
    moves = table("threshold_moves").iloc[0]
    assert moves["fell"] > 0 == moves["rose"]
