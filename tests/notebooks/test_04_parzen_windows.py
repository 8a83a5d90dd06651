import pandas as pd
import pytest


def test_the_full_pool_solves_each_set(run_notebook):
    folder = run_notebook("04_parzen_windows")
    table = pd.read_csv(folder / "full_pool_auc.csv", index_col="dataset")
    assert table["auc"].to_dict() == pytest.approx(
        {"glass": 0.86, "iris": 0.99, "segment": 0.975}, abs=0.04
    )
    assert table["sigma"].between(0.1, 1).all()
    assert {"windows", "sigma", "utilities", "rounds"} <= {p.stem for p in folder.glob("*.png")}
