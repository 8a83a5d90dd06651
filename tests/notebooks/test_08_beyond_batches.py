import pandas as pd


def test_the_default_the_plan_and_the_stops(run_notebook):
    folder = run_notebook("08_beyond_batches")
    means = pd.read_csv(folder / "deficiency.csv", index_col="dataset").loc["mean"]
    assert means["default"] < min(1, means["risk"])
    assert pd.read_csv(folder / "plan.csv")["ratio"].between(0.4, 2).all()
    stopping = pd.read_csv(folder / "stopping.csv")
    assert stopping["within_0.01"].mean() > 0.7 and stopping["share_bought"].mean() < 0.85
    assert {"clumps", "figure3", "costs", "stops"} <= {path.stem for path in folder.glob("*.png")}
