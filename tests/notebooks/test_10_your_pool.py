import numpy as np
import pandas as pd
import pytest

from worthasking.paths import DATA


def plan(run_notebook, **parameters):
    folder = run_notebook("10_your_pool", **parameters)
    (summary,) = pd.read_csv(folder / "summary.csv").itertuples()
    return summary, (folder / "answer.md").read_text("utf-8"), folder


def test_recommends_the_cheapest_offer_that_reaches_the_goal(run_notebook):
    summary, answer, folder = plan(run_notebook, tolerance=0.03)
    offers = pd.read_csv(folder / "offers.csv")
    assert summary.cost == offers.loc[offers["auc"] >= summary.full_auc - 0.03, "cost"].min()
    assert summary.cost == summary.n_labels + 20 * summary.n_rounds
    assert f"Buy about {summary.n_labels} labels" in answer
    compared = set(pd.read_csv(folder / "strategies.csv")["strategy"])
    assert compared == {"uncertainty", "risk_as_printed", "risk", "default"}


def test_labels_that_cost_more_than_they_are_worth_are_not_recommended(run_notebook):
    _, answer, _ = plan(run_notebook, point_value=0.01)
    assert answer.startswith("**No purchase pays")


def test_dear_rounds_are_fewer(run_notebook):
    iris = {"data": str(DATA / "iris.csv"), "label": "class"}
    cheap, dear = (plan(run_notebook, **iris, round_cost=cost)[0] for cost in (0, 1_000))
    assert dear.n_rounds == 1 < cheap.n_rounds
    assert cheap.n_labels <= dear.n_labels and cheap.auc > 0.95


def test_noise_is_not_worth_buying_despite_duplicates(run_notebook, tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"a": rng.normal(size=900), "b": rng.normal(size=900)})
    noise["kind"] = ["only once", *rng.choice(["x", "y"], 899)]
    pd.concat([noise] * 5).to_csv(path := tmp_path / "noise.csv", index=False)
    summary, answer, _ = plan(run_notebook, data=str(path), label="kind", point_value=1)
    assert summary.full_auc == pytest.approx(0.5, abs=0.05) and summary.n_labels < 50
    assert "hardly predict" in answer
