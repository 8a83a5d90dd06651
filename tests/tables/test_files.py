import bz2
import csv
import gzip
import lzma
from io import BytesIO, StringIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from worthasking import read_table
from worthasking.paths import DATA
from worthasking.tables import files, read_cells, write_table

CLEAN = pd.DataFrame(
    {
        "name": ["Zoë Müller", "Smith, John", 'Say "hi"; go', "España €5"],
        "amount": [1234.5, np.nan, -7.25, 0.125],
        "count": [1, 20, 300, 4000],
        "day": pd.to_datetime(["2024-03-15", "2024-01-02", "2023-12-25", "2024-02-29"]),
        "code": ["007", "012", "100", "007"],
        "paid": [True, False, True, False],
        "label": ["spam", "NA", "None", "spam"],
    }
)
TEXT = CLEAN.to_csv(index=False)
HEADER, *ROWS = TEXT.splitlines(keepends=True)


def saved(method, **options):
    getattr(CLEAN, method)(file := BytesIO(), **options)
    return file.getvalue()


def zipped(**members):
    with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return file.getvalue()


def padded():
    rows = ([f" {cell} " for cell in row] for row in csv.reader(StringIO(TEXT)))
    csv.writer(file := StringIO()).writerows(rows)
    return file.getvalue()


def workbook_with_notes():
    with pd.ExcelWriter(file := BytesIO(), engine="openpyxl") as book:
        pd.DataFrame({"About this export": ["Made on Monday"]}).to_excel(
            book, sheet_name="Notes", index=False
        )
        CLEAN.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        book.sheets["Data"]["B1"] = "Tickets, 2024"
    return file.getvalue()


FORMS = {
    "clean.csv": TEXT,
    "semicolons.csv": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "tabs.txt": CLEAN.to_csv(index=False, sep="\t"),
    "pipes.txt": CLEAN.to_csv(index=False, sep="|"),
    "quoted.csv": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "bom.csv": TEXT.encode("utf-8-sig"),
    "crlf.csv": TEXT.replace("\n", "\r\n"),
    "cr.csv": TEXT.replace("\n", "\r"),
    "windows.csv": TEXT.encode("cp1252"),
    "utf16.csv": TEXT.encode("utf-16"),
    "utf16_without_bom.csv": TEXT.encode("utf-16-le"),
    "decomposed.csv": TEXT.replace("ë", "e\u0308"),
    "table.CSV.GZ": gzip.compress(TEXT.encode()),
    "table.csv.bz2": bz2.compress(TEXT.encode()),
    "table.csv.xz": lzma.compress(TEXT.encode()),
    "table.zip": zipped(table=TEXT),
    "table.xlsx": saved("to_excel", index=False),
    "notes_first.xlsx": workbook_with_notes(),
    "table.parquet": saved("to_parquet"),
    "table.jsonl": CLEAN.to_json(orient="records", lines=True, date_format="iso"),
    "table.json": CLEAN.to_json(orient="records", date_format="iso"),
    "empty_rows.csv": f"\n{HEADER}\n{ROWS[0]}   \n,,,,,,\n{''.join(ROWS[1:])}\n\n",
    "title.csv": f"Tickets, by queue\n\n{TEXT}",
    "title_from_a_sheet.csv": f"Tickets,,,,,,\nExported,2024,,,,,\n{TEXT}",
    "group_names.csv": f"Who,Money,,When,,,\n{TEXT}",
    "sep_line.csv": "sep=;\r\n" + CLEAN.to_csv(index=False, sep=";"),
    "code_fence.csv": f"```csv\n{TEXT}```\n",
    "spaces.csv": padded(),
    "trailing_separator.csv": TEXT.replace("\n", ",\n"),
    "totals.csv": f"{TEXT}Total,1227.375,4321,,,,\n",
    "footnotes.csv": f"{TEXT}\nSource: our records,,,,,,\nNot audited,,,,,,\n",
    "row_count.csv": f"{TEXT}(4 rows)\n",
    "joined.csv": HEADER + ROWS[0] + HEADER + "".join(ROWS[1:]),
}


@pytest.fixture
def file(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_table(file, name):
    assert_frame_equal(read_table(file(FORMS[name], name)), CLEAN)


@pytest.mark.parametrize("name", ["credit_data", "glass", "segment"])
def test_a_plain_file_is_read_as_pandas_reads_it(name):
    expected = pd.read_csv(DATA / f"{name}.csv")
    assert_frame_equal(read_table(DATA / f"{name}.csv"), expected, check_dtype=False)


@pytest.mark.parametrize("word", ["café", "España", "naïve", "£ sign", "Århus", "don’t", "Größe"])
@pytest.mark.parametrize("n_before", [0, 1, 30_000])
def test_one_windows_character_anywhere(file, word, n_before):
    path = file(("a,b\n" + "x,1\n" * n_before + f"{word},2\n").encode("cp1252"))
    assert read_table(path)["a"].iloc[-1] == word


@pytest.mark.parametrize(
    ("text", "columns", "n_rows"),
    [
        (",a,b\n0,x,y\n1,z,w\n", ["Unnamed: 0", "a", "b"], 2),
        (",a,b\nfirst,x,y\nsecond,z,w\n", ["Unnamed: 0", "a", "b"], 2),
        ("a,,c\n1,2,3\n4,5,6\n", ["a", "Unnamed: 1", "c"], 2),
        ("a,,c\nx,y,z\nu,v,w\n", ["a", "Unnamed: 1", "c"], 2),
        ('"a"\t"b"\n"1"\t5\t"x"\n"2"\t6\t"y"\n', ["Unnamed: 0", "a", "b"], 2),
        ("Title\ntext,label\none,\ntwo,\nthree\n", ["text", "label"], 3),
        ("Source:,CRM\nRows:,2\n\ntext,label\none,a\ntwo,b\n", ["text", "label"], 2),
        ("Exported,Monday\n\nname,2023,2024\na,1,2\nb,3,4\n", ["name", "2023", "2024"], 2),
        ("text\nhello there\nhow are you\n", ["text"], 2),
        ('text\n"hello, there"\n"yes, no"\n', ["text"], 2),
        ("a,b\n1,one\rtwo\n2,three\n", ["a", "b"], 2),
        ("text,n,label\none,1,a\ntwo,2,b\nnot yet done,,\n", ["text", "n", "label"], 3),
        ("a,b\n", ["a", "b"], 0),
        ('text\tlabel\n"Hello\ta\nshe said\tb\n"no" twice\tc\n', ["text", "label"], 3),
        ('a,b\n"two\nlines",1\n5" nail,2\n', ["a", "b"], 2),
        ("kind,n\ntotal,1\npartial,2\ntotal,3\n", ["kind", "n"], 3),
        ("tags,label\na;b;c,x\nd;e;f,y\ng;h;i,x\n", ["tags", "label"], 3),
        ("x;y\n1,5;2,5\n3,5;4,5\n", ["x", "y"], 2),
    ],
)
def test_finds_the_header_and_keeps_every_row(file, text, columns, n_rows):
    table = read_table(file(text))
    assert (table.columns.tolist(), len(table)) == (columns, n_rows)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "t.csv: it is empty"),
        ("a,b\n1,x\n2,x, y\n3,z\n4,z\n", "t.csv", "row 3 has more cells than the header"),
        ('a,b\n1,x\n2,"y\n3,z\n4,"w"\n', "t.csv", "line 3 has a quotation mark"),
        ("a,b,c,d\n" + "1,x,2,y\n" * 30 + "1,x", "t.csv", "row 32 has fewer cells"),
        ("a,b,a\n1,2,3\n", "t.csv", "two columns are called 'a'"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "t.csv", "no header"),
        (gzip.compress(TEXT.encode())[:-20], "t.csv.gz", "cannot read t.csv.gz"),
        (FORMS["table.xlsx"][:-200], "t.xlsx", "cannot read t.xlsx"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "t.xls", "damaged or locked"),
        (zipped(a=TEXT, b=TEXT), "t.zip", "holds 2 files"),
        (b"\x89PNG" + bytes(range(256)), "t.png", "no table"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_a_broken_file_gets_its_cause(file, content, name, message):
    with pytest.raises(ValueError, match=message):
        read_table(file(content, name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"nowhere\.csv: No such file"):
        read_table(tmp_path / "nowhere.csv")


@pytest.mark.parametrize("name", ["clean.csv", "table.csv.xz", "table.xlsx", "table.parquet"])
@pytest.mark.parametrize("limit", ["BYTES", "ROWS", "COLUMNS", "CELLS"])
def test_limits(file, monkeypatch, name, limit):
    monkeypatch.setattr(files, f"MAX_{limit}", 3)
    with pytest.raises(ValueError, match=f"more than 3 {limit.lower()}"):
        read_table(file(FORMS[name], name))


@pytest.mark.parametrize("name", ["t.gz", "t.zip"])
def test_the_limit_is_on_the_unpacked_size(file, monkeypatch, name):
    monkeypatch.setattr(files, "MAX_BYTES", 50_000)
    text = TEXT * 5_000
    path = file(zipped(t=text) if name == "t.zip" else gzip.compress(text.encode()), name)
    assert path.stat().st_size < 50_000
    with pytest.raises(ValueError, match="50,000 bytes when unpacked"):
        read_table(path)


def test_cells_are_the_text_that_was_written(file):
    cells = read_cells(file("a,b\n1.50,NA\n1e3,\n"))
    assert cells.to_numpy().tolist() == [["1.50", "NA"], ["1e3", ""]]


def test_a_workbook_gives_the_cells_of_its_csv(file):
    book = openpyxl.Workbook()
    for row in [["a", "day"], [3, pd.Timestamp("2024-02-01")], [2.5, None]]:
        book.active.append(row)
    book.save(path := file("", "t.xlsx"))
    assert read_cells(path).to_numpy().tolist() == [["3", "2024-02-01"], ["2.5", ""]]


def test_a_written_table_is_read_back(tmp_path):
    write_table(CLEAN, tmp_path / "t.csv")
    assert_frame_equal(read_table(tmp_path / "t.csv"), CLEAN)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("=+-@'\",;|\t\n<b>é1 ").map(str.strip), min_size=1, max_size=5))
def test_written_text_is_no_formula_and_comes_back(tmp_path_factory, values):
    table = pd.DataFrame({"=key": "k", "text": [*values, "=1+1", "'=1+1", "-3"]})
    write_table(table, path := tmp_path_factory.mktemp("written") / "t.csv")
    with path.open(encoding="utf-8-sig", newline="") as lines:
        for cell in (cell for row in csv.reader(lines) for cell in row):
            assert not cell.startswith(tuple("=+-@")) or cell[1:].isdigit()
    assert_frame_equal(read_cells(path), table)


@pytest.mark.parametrize(
    "words",
    [
        "Tellimus ei jõudnud kohale ja tahaksin oma raha võimalikult kiiresti tagasi",
        "En pääse kirjautumaan, ja tilaukseni on myöhässä",
        "Não consigo aceder à minha conta, cobrança em duplicado",
        "Jeg kan ikke logge på, og beløbet er trukket",
        "I can’t log in – “urgent”, £20 twice",
    ],
)
def test_western_text_is_not_taken_for_another_code_page(file, words):
    text = "id,text\n" + "".join(f'{n},"{words}"\n' for n in range(20))
    assert set(read_table(file(text.encode("cp1252")))["text"]) == {words}
