import numpy as np
import pandas as pd
import pytest

from worthasking.paths import DATA
from worthasking.tables import read_cells

CREDIT = pd.read_csv(DATA / "credit_data.csv")


@pytest.fixture
def report(run_notebook, tmp_path):
    def run(table=None, **parameters):
        if table is not None:
            table.to_csv(tmp_path / "table.csv", index=False, sep=";", decimal=",")
            parameters |= {"data": str(tmp_path / "table.csv"), "label": "Status"}
        folder = run_notebook("09_your_stream", **parameters)
        (summary,) = pd.read_csv(folder / "summary.csv").itertuples()
        return summary, (folder / "answer.md").read_text("utf-8"), folder

    return run


def test_the_example(report):
    summary, answer, folder = report()
    asked, right = summary.interactivity / 100, summary.accuracy
    assert summary.emic == pytest.approx(1.25 * (1 - asked) * right / (1.25 - asked))
    assert summary.emic > 0.79 and summary.accuracy_low < right < summary.accuracy_high
    assert summary.cost < min(summary.cost_never_ask, summary.cost_always_ask)
    assert f"{summary.threshold:.3f}" in answer and "keep the file's order" in answer
    by_class = pd.read_csv(folder / "errors_by_class.csv").sum(numeric_only=True)
    assert by_class["wrong"] == pytest.approx((1 - right) * (1 - asked) * summary.n_judged)
    assert pd.read_csv(folder / "promises.csv")["coverage"].min() >= 0.95
    notebook = folder.with_suffix(".ipynb").read_text("utf-8")
    assert notebook.index(f"{asked:.1%} of the rows") < notebook.index("How the table was read")


def test_noise_scores_as_noise_despite_duplicates_ids_copies_and_sorting(report):
    labels = np.random.default_rng(0).choice(["x", "y"], 400)
    noise = pd.concat([CREDIT.head(400).assign(Status=labels)] * 4).sort_values("Status")
    summary, answer, _ = report(noise.assign(number=range(1_600), twin=noise["Status"].str.upper()))
    assert summary.accuracy < 0.65 and summary.shuffled
    repeats = noise.drop(columns="Status").duplicated().sum()
    assert summary.n_train + summary.n_judged == 1_600 - repeats <= 400
    assert f"{repeats:,} repeat an earlier row" in answer
    for words in ["number ` (a row id)", "twin ` (a copy", "follows the label", "not clearly more"]:
        assert words in answer


def test_decides_empty_labels_and_new_rows_within_the_budget(report, tmp_path):
    table = CREDIT.head(1_000).replace({"Status": {"good": "=1+1", "bad": "007"}})
    table.loc[900:, "Status"] = None
    CREDIT.iloc[-100:, :0:-1].assign(row="mine").to_csv(tmp_path / "new.csv", index=False)
    summary, _, folder = report(
        table, new_data=str(tmp_path / "new.csv"), error_cost=10, question_cost=2, budget=0.2
    )
    assert 10 < summary.interactivity <= 20 and summary.cost_always_ask == 200
    decisions = read_cells(folder / "decisions.csv")
    assert set(decisions["prediction"]) == {"=1+1", "007"}
    assert decisions["row"].astype(int).tolist() == [*range(901, 1_001), *range(1, 101)]
    assert decisions["Age"].tail(100).astype(int).tolist() == CREDIT["Age"].tail(100).tolist()
    ask, confidence = decisions["ask"] == "True", decisions["confidence"].astype(float)
    assert 0 < ask.mean() <= 0.2 and confidence[ask].max() <= confidence[~ask].min()
    for path in folder.glob("*.csv"):
        assert "=1+1" not in path.read_text("utf-8").replace("'=1+1", "")


def test_says_when_the_threshold_loses_to_never_asking(report):
    summary, answer, _ = report(CREDIT.head(40), error_cost=1, question_cost=5)
    assert ("never asking was cheaper" in answer) == (summary.cost > summary.cost_never_ask)


def test_a_rare_class_that_is_always_missed_is_named(report):
    table = CREDIT.head(1_000).copy()
    table.loc[::50, "Status"] = "fraud"
    _, answer, _ = report(table, budget=0)
    assert "The weakest class is ` fraud `" in answer


def test_a_minimum_accuracy_is_met(report):
    summary, answer, _ = report(min_accuracy=0.9)
    assert summary.min_accuracy_met and summary.accuracy >= 0.9 and summary.interactivity < 80
    assert answer.startswith("**An accuracy of 90% is met")


def test_a_hundred_rows_cannot_promise_much(report):
    summary, answer, folder = report(CREDIT.head(100), min_accuracy=0.99)
    assert not summary.min_accuracy_met and summary.interactivity == 100
    assert answer.startswith("**An accuracy of 99% cannot be met") and "too few" in answer
    policies = pd.read_csv(folder / "policies.csv", index_col="policy")
    assert policies.loc["learning", "interactivity"] < 70


def test_a_hundred_easy_rows_are_not_spent_on_curiosity(report):
    iris = pd.read_csv(DATA / "iris.csv").sample(100, random_state=0)
    summary, _, _ = report(iris.rename(columns={"class": "Status"}))
    assert summary.interactivity < 35 and summary.accuracy > 0.9


def test_drift_breaks_a_promise_and_learning_recovers(report):
    x = np.random.default_rng(0).normal(size=(16_000, 2)).round(5)
    is_high = (x.sum(axis=1) > 0) ^ (np.arange(16_000) >= 12_000)
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "Status": np.where(is_high, "high", "low")})
    summary, answer, _ = report(table, min_accuracy=0.95)
    assert not summary.min_accuracy_met and "suggests drift" in answer
    assert summary.learning_saves > 0 and not summary.shuffled
