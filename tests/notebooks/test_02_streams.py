import pandas as pd


def test_table_3_has_the_papers_shapes_and_shows_the_missing_classes(run_notebook):
    folder = run_notebook("02_streams")
    table = pd.read_csv(folder / "table3.csv", index_col="stream")
    shapes = table[["categorical", "numeric", "declared_classes"]].to_numpy().tolist()
    hyperplanes, trees = [[0, 10, 2], [0, 10, 3], [0, 50, 5]], [[5, 5, 2], [5, 5, 3], [10, 40, 5]]
    assert shapes == [[3, 6, 2]] * 10 + hyperplanes + [[0, 3, 2]] * 4 + trees
    short = table.query("observed_classes != declared_classes")["observed_classes"]
    assert short.to_dict() == {"hyperpl02": 2, "hyperpl03": 2}
    assert {path.name for path in folder.glob("concepts.*")} == {"concepts.png", "concepts.pdf"}
