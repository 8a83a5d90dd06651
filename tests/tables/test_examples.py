import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from worthasking.tables import read_cells
from worthasking.tables.examples import EXAMPLE_FILE, open_table, prepare

CREDIT = read_cells(EXAMPLE_FILE).head(600)


def labelled(labels):
    sizes = np.random.default_rng(0).normal(size=len(labels))
    return prepare(pd.DataFrame({"size": sizes, "kind": labels}).astype("str"), "kind")


def note(examples, column):
    return examples.columns.set_index("column").loc[column, "note"]


@pytest.mark.parametrize(
    "labels",
    [["007", "7", "NA", "None"], ["2", "4", "9"], ["true", "false"], ["a", "A"], ["=1+1", "<b>"]],
)
def test_labels_come_back_as_written(labels):
    assert labelled(labels * 20).y.tolist() == labels * 20


def test_rare_spellings_are_merged_and_reported(tmp_path):
    labels = ["spam", "ham"] * 20 + ["Spam", "spam ", "spam.", "\uff53pam"]
    (tmp_path / "t.csv").write_text("n,kind\n" + "".join(f"1,{x}\n" for x in labels), "utf-8")
    examples = prepare(*open_table(str(tmp_path / "t.csv"), "kind"))
    assert examples.y.value_counts().to_dict() == {"spam": 24, "ham": 20}
    assert "'Spam' (1) counted as 'spam'" in note(examples, "kind")
    assert "spaces" in note(examples, "kind")


def test_a_letter_in_both_cases_stays_two_classes():
    assert labelled(["a"] * 80 + ["A"] * 20).y.nunique() == 2


def test_a_marker_among_numeric_labels_is_no_class():
    examples = labelled(["0", "1"] * 20 + ["?", "NA", "1.0"])
    assert examples.y.tail(3).fillna("").tolist() == ["", "", "1"]


def test_many_class_codes_are_no_measurements():
    assert labelled(list(range(50)) * 10).y.nunique() == 50


@pytest.mark.parametrize("column", ["Price", "Age", "Income"])
def test_measurements_are_refused_by_name(column):
    with pytest.raises(ValueError, match=f"'{column}' holds measurements"):
        prepare(CREDIT, column)


@pytest.mark.parametrize(("n_classes", "repeats"), [(100, 1), (1_001, 5)])
def test_too_many_classes_are_refused(n_classes, repeats):
    with pytest.raises(ValueError, match=f"'kind' has {n_classes:,} different values"):
        labelled([f"c{n}" for n in range(n_classes)] * repeats)


def test_the_label_must_be_named_and_exist():
    with pytest.raises(ValueError, match=r"-p label NAME.*'Status', 'Seniority'"):
        open_table(str(EXAMPLE_FILE), None)
    with pytest.raises(ValueError, match=r"did you mean 'Status'.*'Price'"):
        open_table(None, "Staus")
    assert open_table(None, "status")[1] == "Status"


def test_the_place_of_the_label_does_not_matter():
    moved = CREDIT[[*CREDIT.columns[1:], "Status"]]
    assert_frame_equal(prepare(moved, "Status").X, prepare(CREDIT, "Status").X)


def test_ids_and_copies_of_the_label_are_left_out_and_named():
    cells = CREDIT.sort_values("Status").assign(
        row=np.arange(600),
        ticket=[f"T-{n}" for n in range(600)],
        outcome=lambda table: table["Status"].map({"good": 1, "bad": 0}),
        partly=lambda table: table["Status"].where(table.index % 2 == 0, ""),
        blank="",
    )
    examples = prepare(pd.concat([cells, cells.head(9)]).astype("str"), "Status")
    assert examples.X.columns.tolist() == CREDIT.columns[1:].tolist()
    assert [note(examples, name) for name in cells.columns[-5:]] == [
        *["a row id"] * 2,
        *["a copy of the label"] * 2,
        "empty",
    ]
    assert examples.revealing == []


def test_a_column_that_gives_the_label_away_is_named():
    is_bad, rng = CREDIT["Status"] == "bad", np.random.default_rng(0)
    cells = CREDIT.assign(
        loss=is_bad + rng.random(600),
        reason=CREDIT["Status"] + rng.choice(list("abc"), 600),
        chased=np.where(is_bad, "by letter", ""),
    )
    examples = prepare(cells.astype("str"), "Status")
    assert examples.revealing == ["loss", "reason"]
    assert note(examples, "chased") == "a copy of the label"
    assert "loss" not in prepare(cells.astype("str"), "Status", leave_out=["loss"]).X


def test_repeats_do_not_make_an_honest_column_look_like_a_leak():
    rng = np.random.default_rng(0)
    cells = CREDIT.assign(
        fine=rng.random(600), reason=CREDIT["Status"] + rng.choice(list("abc"), 600)
    )
    pasted = pd.concat([cells] * 4).assign(id=range(2_400))
    assert prepare(pasted.astype("str"), "Status").revealing == ["reason"]


def test_the_predicted_labels_of_an_export_are_not_taken_for_true():
    source = ["given"] * 100 + ["predicted"] * 500
    examples = prepare(CREDIT.assign(Status_source=source, Status_confidence="0.9"), "Status")
    assert examples.y.count() == 100 and "500 predicted labels" in note(examples, "Status")
    assert examples.X.columns.tolist() == CREDIT.columns[1:].tolist()


def test_text_and_dates_are_no_categories():
    days = pd.date_range("2024-01-01", periods=600).strftime("%d/%m/%Y")
    cells = CREDIT.assign(day=days, story=[f"needs {n} for a car" for n in range(600)])
    kinds = prepare(cells, "Status").columns["read as"]
    assert kinds.tail(2).tolist() == ["date", "text"]


def test_infinity_is_named_by_row_and_column():
    cells = CREDIT.copy()
    cells.loc[4, "Debt"] = "inf"
    with pytest.raises(ValueError, match="row 5, column 'Debt'"):
        prepare(cells, "Status")


def test_new_rows_are_read_as_the_first_file_is(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    lines = [f"{n},00{n % 3},0.5,31/01/2024,a\n" for n in range(12)]
    old.write_text("id,code,size,day,kind\n" + "".join(lines))
    new.write_text("day;Size;code\n01/02/2024;1,5;12\n")
    examples = prepare(*open_table(str(old), "kind"))
    rows = examples.like_X(read_cells(new))
    assert rows.iloc[0].tolist() == ["12", 1.5, pd.Timestamp("2024-02-01")]
    new.write_text("code,size,day\n001,n/a,\n")
    assert examples.like_X(read_cells(new)).isna().sum().tolist() == [0, 1, 1]
    new.write_text("code,size,day\n001,big,\n")
    with pytest.raises(ValueError, match="row 1, column 'size'"):
        examples.like_X(read_cells(new))
    new.write_text("code,day\n001,\n")
    with pytest.raises(ValueError, match="lack the column 'size'"):
        examples.like_X(read_cells(new))


def test_a_question_mark_among_words_is_no_class_and_a_likely_slip_is_named():
    examples = labelled(["billing", "level 1"] * 20 + ["?", "#N/A", "biling", "level 2"])
    assert examples.y.tail(4).fillna("").tolist() == ["", "", "biling", "level 2"]
    assert "'biling' kept as a class, but may be a slip for 'billing'" in note(examples, "kind")
    assert "level" not in note(examples, "kind")
    assert labelled(["?", "!", "."] * 20).y.nunique() == 3
