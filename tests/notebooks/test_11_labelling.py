import pandas as pd

from worthasking.paths import DATA
from worthasking.runner.cli import main
from worthasking.tables import read_cells, write_table


def test_the_rehearsal_labels_two_sheets_truly_and_predicts_the_rest(run_notebook):
    export = pd.read_csv(run_notebook("11_labelling") / "labelled.csv")
    truth = pd.read_csv(DATA / "credit_data.csv")["Status"]
    assert export["Status_source"].value_counts().to_dict() == {"predicted": 4390, "given": 64}
    is_right = (export["Status"] == truth).groupby(export["Status_source"]).mean()
    assert is_right["given"] == 1
    assert is_right["predicted"] > 0.65


def test_the_same_command_sends_waits_and_takes_back(tmp_path, monkeypatch, capsys):
    def run():
        main(["run", "labelling", "-p", "data", "loans.csv", "-p", "batch_size", "4", "--out", "o"])
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    loans = read_cells(DATA / "credit_data.csv").drop(columns="Status").head(100)
    write_table(loans, "loans.csv")
    sheet = tmp_path / "loans.label.sheet1.csv"
    assert f"Next sheet: {sheet}" in run()
    assert f"Still out: {sheet}" in run()
    filled = read_cells(sheet).assign(label=["yes", "no", "yes", "no"])
    write_table(filled, sheet)
    write_table(filled.head(1).assign(label="no"), "loans.label.sheet1 copy.csv")
    gone = loans.eq(filled.iloc[3][loans.columns]).all(axis=1)
    write_table(loans[~gone][::-1], "loans.csv")
    told = run()
    for words in ("2 of 99 rows", "sheet2.csv", "Conflicting labels", "whose row is gone"):
        assert words in told
    assert read_cells("o/11_labelling/conflicts.csv")["row_key"].tolist() == [filled["row_key"][0]]
    assert read_cells("o/11_labelling/orphans.csv")["row_key"].tolist() == [filled["row_key"][3]]
    assert len(read_cells("loans.label.answers.csv")) == 5
    second = tmp_path / "loans.label.sheet2.csv"
    write_table(read_cells(second).assign(label=["yes", "yes", "yess", "?"]), second)
    told = run()
    assert "5 of 99 rows" in told and "If yess is a slip for yes" in told
    assert "Classes so far: yes (3), " in told and "yess (1)" in told
