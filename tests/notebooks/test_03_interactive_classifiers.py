import pandas as pd
import pytest

from worthasking.stream import HoeffdingTree, generate, replay

NAME = "03_interactive_classifiers"


@pytest.fixture(scope="module")
def table(run_notebook):
    folder = run_notebook(NAME)
    return lambda name: pd.read_csv(folder / f"{name}.csv")


@pytest.mark.parametrize(
    ("name", "learner"), [("table4", "NaiveBayes"), ("table5", "HoeffdingTreeNB")]
)
def test_the_tables_average_the_runs_and_4dyn_wins(table, name, learner):
    means = table(name).set_index("strategy")
    runs = table("runs").query("learner == @learner")
    assert means.columns.tolist() == ["emic", "interactivity", "accuracy"]
    assert len(runs) == 80
    pd.testing.assert_frame_equal(means, runs.groupby("strategy")[means.columns].mean())
    assert means["emic"].idxmax() == "4Dyn"
    assert means.loc["1NQ", "interactivity"] == 0


def test_figure_1_has_a_point_every_100_rows_and_ends_at_the_runs_result(table):
    curve = table("figure1").query("strategy == '4Dyn'")
    run = table("runs").query("stream == 'agrawal07' and learner == 'NaiveBayes'").iloc[-1]
    assert curve["n_rows"].tolist() == list(range(100, 10_001, 100))
    assert curve["emic"].iloc[-1] == pytest.approx(run["emic"])


def test_every_pair_is_tested(table):
    tests = table("significance")
    assert len(tests) == 12
    assert (tests["friedman_p"] < 0.05).all()


def test_one_stream_and_one_learner_with_other_parameters(run_notebook):
    folder = run_notebook(
        NAME, streams="sea02", learners="HoeffdingTreeNB", n_rows=900, n_train=200, beta=0.2, seed=7
    )
    expected = replay(*generate("sea02", 900, 7), HoeffdingTree(), "4Dyn", 200, beta=0.2)
    assert pd.read_csv(folder / "table5.csv")["emic"].iloc[-1] == pytest.approx(expected.emic)
    assert not (folder / "table4.csv").exists()
    assert (folder / "figure1.png").exists()
