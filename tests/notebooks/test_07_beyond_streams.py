import pandas as pd


def test_the_default_beats_4dyn_and_the_ablation_covers_its_parts(run_notebook):
    folder = run_notebook("07_beyond_streams")
    emic = pd.read_csv(folder / "streams.csv").set_index(["stream", "strategy"])["emic"]
    assert emic["agrawal02", "default"] > emic["agrawal02", "4Dyn"] + 0.1
    tables = pd.read_csv(folder / "tables.csv").set_index("strategy")["emic"]
    assert tables["default"] > tables["4Dyn"]
    ablation = pd.read_csv(folder / "ablation.csv").set_index(["stream", "taken_out"])
    assert ablation.loc[("agrawal02", "trees"), "Change in EMIC"] < -0.1
    assert (folder / "drift_over_time.png").exists()
