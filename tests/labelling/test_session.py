import pandas as pd
import pytest

from worthasking.labelling import Session
from worthasking.tables import write_table


def labels_by(session, column):
    return dict(session.state().y.set_axis(session.cells[column]).dropna())


@pytest.mark.parametrize("id_column", [None, "ticket"])
def test_answers_stay_attached_when_the_data_is_reordered_grown_and_resaved(table, data, id_column):
    before = data.read_bytes()
    session = Session(data, "queue", id_column)
    for row, label in {3: "a", 17: "b", 40: "c"}.items():
        session.record(row, label, "me")
    assert data.read_bytes() == before
    more = pd.DataFrame({"ticket": ["0100", "0101"], "hours": ["?", "7"]})
    changed = pd.concat([table, more]).sample(frac=1, random_state=0).iloc[:, ::-1]
    changed["hours"] = changed["hours"].str.replace(".", ",").str.rstrip("0")
    changed.to_csv(data, sep=";", index=False, encoding="cp1252")
    later = Session(data, "queue", id_column)
    assert labels_by(later, "ticket") == {"0003": "a", "0017": "b", "0040": "c"}
    assert not later.state().orphans


def test_identical_rows_are_told_apart_in_any_order(data):
    data.write_text("kg,queue\n1,a\n1,\n1,\n2,\n")
    Session(data, "queue").record(1, "b", "me")
    data.write_text("kg,queue\n2,\n1,\n1,\n1,a\n")
    state = Session(data, "queue").state()
    assert state.y.fillna("").tolist() == ["", "b", "", "a"]
    assert not state.conflicts


def test_an_answer_whose_row_is_gone_is_reported_and_waits(table, data):
    Session(data, "queue").record(5, "a", "me")
    table.drop(5).to_csv(data, index=False)
    session = Session(data, "queue")
    session.record(0, "b", "me")
    (orphan,) = session.state().orphans
    assert (orphan.label, orphan.row[:4]) == ("a", "0005")
    table.to_csv(data, index=False)
    assert labels_by(Session(data, "queue"), "ticket") == {"0000": "b", "0005": "a"}


def test_an_id_keeps_its_answer_when_the_row_is_edited(table, data):
    Session(data, "queue", "ticket").record(5, "a", "me")
    table.assign(hours=range(100, 700, 10), new="x").to_csv(data, index=False)
    assert labels_by(Session(data, "queue", "ticket"), "ticket") == {"0005": "a"}


def test_conflicts_are_kept_until_they_are_settled(table, data):
    table.loc[0, "queue"] = "a"
    table.to_csv(data, index=False)
    session = Session(data, "queue")
    for row, label, source in [(0, "b", "ann"), (1, "a", "ann"), (1, "b", "bob")]:
        session.record(row, label, source)
    state = session.state()
    assert state.conflicts == {0: "a (the data file); b (ann)", 1: "a (ann); b (bob)"}
    assert state.unsettled == [0, 1]
    assert not {0, 1} & set(session.next_rows(state, 60))
    session.record(0, "b", "cy", "settle")
    session.record(1, "a", "bob")
    assert session.state().y[:2].tolist() == ["b", "a"]
    assert len(session.state().conflicts) == 2
    session.record(0, "", "cy", "undo")
    assert session.state().unsettled == [0]


def test_two_label_columns_do_not_share_answers(table, data):
    table.assign(urgency="").to_csv(data, index=False)
    Session(data, "queue").record(0, "a", "me")
    assert Session(data, "urgency").state().y.count() == 0


def test_respelt_answers_join_their_class(data):
    session = Session(data, "queue", classes=["spam", "007", "true", "a"])
    for row, label in enumerate(["Spam ", "7", "TRUE", "A", "NA"]):
        session.record(row, label, "me")
    assert session.state().y[:5].tolist() == ["spam", "007", "true", "A", "NA"]


def test_skipped_rows_come_last_and_the_next_batch_is_repeatable(data):
    session = Session(data, "queue")
    first = session.next_rows(session.state(), 4)
    assert Session(data, "queue").next_rows(session.state(), 4) == first
    session.record(first[0], "", "me", "skip")
    others = session.next_rows(session.state(), 99)
    assert sorted([first[0], *others]) == list(range(60))
    assert session.next_rows(session.state(), 99, but=others) == first[:1]


def test_the_export_marks_given_and_predicted_labels(table, data):
    session = Session(data, "queue", leave_out=["note"])
    assert set(session.export(session.state())["queue_source"]) == {"unlabelled"}
    truth = (table["hours"].astype(float) > 45).map({True: "slow", False: "quick"})
    for row in range(20):
        session.record(row, truth[row], "me")
    export = session.export(session.state())
    assert export["queue_source"].tolist() == ["given"] * 20 + ["predicted"] * 40
    assert (export["queue"] == truth).mean() > 0.9
    assert export["queue_confidence"][20:].between(0.5, 1).all()
    assert export["ticket"].tolist() == table["ticket"].tolist()
    write_table(export, data)
    with pytest.raises(ValueError, match="is an export"):
        Session(data, "queue")


def test_the_advice_turns_once_an_easy_table_is_learnt(data):
    def advice(n_known):
        rows = (f"{n % 2 * 9 + n / 1e3},{'ab'[n % 2] * (n < n_known)}" for n in range(400))
        data.write_text("\n".join(["kg,queue", *rows]))
        session = Session(data, "queue")
        return session.advice(session.state())

    assert advice(4).startswith("Keep going")
    assert advice(200).startswith("You can stop")
    assert advice(400) == "Every row has a label."


@pytest.mark.parametrize(
    ("options", "message"),
    [({"label": "qeue"}, "The columns are 'ticket'"), ({"id_column": "note"}, "name each row")],
)
def test_bad_columns_are_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        Session(data, **options)


def test_a_question_mark_is_a_skip_unless_it_is_a_declared_class(data):
    Session(data, "queue").record(3, "?", "me")
    state = Session(data, "queue").state()
    assert (state.y.count(), state.skipped) == (0, [3])
    assert Session(data, "queue", classes=["?", "!"]).state().y[3] == "?"
