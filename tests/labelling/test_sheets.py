import shutil
import subprocess

import pytest

from worthasking.labelling import Session, conflict_sheet, send_sheet, sheets_out, take_sheets
from worthasking.tables import read_cells, write_table

# A macro that opens a sheet, sorts it by its fourth column, and saves it in another format.
SORT = """<?xml version="1.0" encoding="UTF-8"?>
<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">Sub SortAndSave(source, target, filter, options)
  Dim opening(2) As New com.sun.star.beans.PropertyValue
  opening(0).Name = "FilterName" : opening(0).Value = "Text - txt - csv (StarCalc)"
  opening(1).Name = "FilterOptions" : opening(1).Value = "44,34,76,1,,0,false,true"
  opening(2).Name = "Hidden" : opening(2).Value = True
  book = StarDesktop.loadComponentFromURL(source, "_blank", 0, opening())
  Dim fields(0) As New com.sun.star.table.TableSortField
  fields(0).Field = 3 : fields(0).IsAscending = True
  Dim order(1) As New com.sun.star.beans.PropertyValue
  order(0).Name = "SortFields" : order(0).Value = fields()
  order(1).Name = "ContainsHeader" : order(1).Value = True
  book.Sheets(0).getCellRangeByName("A1:E13").sort(order())
  Dim saving(1) As New com.sun.star.beans.PropertyValue
  saving(0).Name = "FilterName" : saving(0).Value = filter
  saving(1).Name = "FilterOptions" : saving(1).Value = Replace(options, " ", ",")
  book.storeToURL(target, saving())
  book.close(True)
End Sub</script:module>"""


@pytest.fixture
def session(data):
    return Session(data, "queue")


def test_a_sheet_is_never_overwritten_and_taken_only_once(session, fill):
    first = send_sheet(session, 4)
    before = first.read_bytes()
    second = send_sheet(session, 4)
    assert first.read_bytes() == before
    assert not set(read_cells(first)["row_key"]) & set(read_cells(second)["row_key"])
    assert sheets_out(session) == {first: 4, second: 4}
    fill(second, ["a", "b", "", "a"])
    assert [take_sheets(session), take_sheets(session)] == [3, 0]
    assert sheets_out(session) == {first: 4}
    second.unlink()
    third = send_sheet(session, 99)
    assert (third.name, len(read_cells(third))) == ("tickets.queue.sheet3.csv", 60 - 4 - 3)
    assert send_sheet(session, 4) is None


@pytest.mark.skipif(not shutil.which("localc"), reason="needs LibreOffice")
def test_a_sheet_comes_back_after_libreoffice_has_sorted_and_resaved_it(data, fill, tmp_path):
    def office(*arguments):
        profile = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
        subprocess.run(["soffice", profile, "--headless", *arguments], check=True, timeout=120)

    classes = ["007", "true", "=yes", "été"]
    sheet = send_sheet(Session(data, "queue"), 12)
    filled = fill(sheet, classes * 3)
    assert "=1+1" in filled["note"].tolist()
    office("--terminate_after_init")
    (tmp_path / "office/user/basic/Standard/Module1.xba").write_text(SORT)
    formats = {
        "back.csv": "Text - txt - csv (StarCalc),59 34 1",  # semicolons, Windows-1252
        "back.xlsx": "Calc MS Excel 2007 XML,0",
        "back.ods": "calc8,0",
    }
    call = 'macro:///Standard.Module1.SortAndSave("{}","{}","{}","{}")'.format
    office(
        *(call(sheet.as_uri(), (tmp_path / n).as_uri(), *f.split(",")) for n, f in formats.items())
    )
    for name in formats:
        back = read_cells(tmp_path / name)
        assert back["row_key"].tolist() != filled["row_key"].tolist()
        assert "=1+1" in back["note"].tolist()  # still text
        assert "7" in back["queue"].tolist()  # and yet the program has had its way
        session = Session(data, "queue", None, tmp_path / f"{name}.answers.csv", classes)
        assert take_sheets(session, [tmp_path / name]) == 12
        labels = session.state().y.set_axis(session.cells["ticket"]).dropna()
        assert dict(labels) == dict(zip(filled["ticket"], filled["queue"], strict=True))


def test_two_copies_that_disagree_are_settled_by_a_third_sheet(session, fill, tmp_path):
    sheet = send_sheet(session, 2)
    fill(sheet, ["a", "b"], to=sheet.with_stem(f"{sheet.stem} (Ann)"))
    fill(sheet, ["a", "c"], to=tmp_path / "bob.csv")
    assert take_sheets(session, [tmp_path / "bob.csv"]) == 4
    assert len(session.state().unsettled) == session.state().y.count() == 1
    write_table(conflict_sheet(session, session.state()).assign(queue="c"), tmp_path / "c.csv")
    take_sheets(session, [tmp_path / "c.csv"])
    take_sheets(session, [tmp_path / "bob.csv"])
    assert sorted(session.state().y.dropna()) == ["a", "c"]


def test_the_answer_for_a_row_that_left_while_its_sheet_was_out_is_kept(session, table, data, fill):
    filled = fill(send_sheet(session, 2), ["a", "b"])
    table[table["ticket"] != filled["ticket"][0]].to_csv(data, index=False)
    later = Session(data, "queue")
    assert take_sheets(later) == 2
    assert [line.label for line in later.state().orphans] == ["a"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.assign(row_key=s["row_key"][::-1].array), "sorted without row_key"),
        (lambda s: s.assign(row_key="1.2E+5"), "row_key was changed"),
        (lambda s: s.assign(row_key=s["row_key"][0]), "twice, with different labels"),
        (lambda s: s.drop(columns="queue"), "no column 'queue'"),
        (lambda s: s.assign(row_key=s["row_key"] + "0"), "another table"),
    ],
)
def test_a_spoilt_sheet_is_refused_whole(session, fill, tmp_path, spoil, message):
    filled = fill(send_sheet(session, 4), list("abab"), to=tmp_path / "back.csv")
    write_table(spoil(filled), tmp_path / "back.csv")
    with pytest.raises(ValueError, match=message):
        take_sheets(session, [tmp_path / "back.csv"])
    assert not session.answers.path.exists()
