import pandas as pd


def test_the_three_figures_and_the_work_saved(run_notebook):
    folder = run_notebook("05_batch_size")
    assert len([*folder.glob("figure[123].png"), *folder.glob("figure[123].pdf")]) == 6
    curves = pd.read_csv(folder / "curves.csv").groupby(["dataset", "batch_size", "strategy"])
    assert len(curves) == 3 * 2 * 4
    ends = curves["auc"].agg(["first", "last"])
    assert (ends["last"] > ends["first"] + 0.1).all()
    assert (ends.groupby("dataset").std() < 1e-3).all(axis=None)
    work = pd.read_csv(folder / "selection_work.csv", index_col=["dataset", "batch_size"])
    assert work.loc[("iris", 16), "scored"] == 88 + 72 + 56 + 40 + 24 + 8
