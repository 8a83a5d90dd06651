"""Sheets: batches of rows that go out as CSV files, and come back filled in."""

import os
import re
from collections.abc import Iterable
from glob import escape
from pathlib import Path

import pandas as pd

from worthasking.labelling.answers import Line
from worthasking.labelling.keys import KEY
from worthasking.labelling.session import Session, State
from worthasking.tables import read_cells, write_table
from worthasking.tables.examples import find_column

CONFLICTING = "conflicting answers"  # on a sheet with this column, an answer settles its row


def as_sheet(session: Session, rows: list[int]) -> pd.DataFrame:
    """Some rows with their keys, and an empty column for their labels."""
    sheet = session.shown.iloc[rows].rename(columns={"row_key": "row_key (data)"})
    sheet.insert(0, session.label, "")
    sheet.insert(0, "row_key", session.keys[rows])
    return sheet


def conflict_sheet(session: Session, state: State) -> pd.DataFrame:
    """The rows that were given different labels. Filled in and taken back, it settles them.

    >>> _ = (data := getfixture("tmp_path") / "fruit.csv").write_text("grams\\n5\\n7\\n150\\n")
    >>> session = Session(data)
    >>> session.record(2, "apple", source="Ann")
    >>> session.record(2, "pear", source="Bo")
    >>> conflict_sheet(session, session.state())["grams"].tolist()
    ['150']
    """
    sheet = as_sheet(session, rows := list(state.conflicts))
    sheet.insert(2, CONFLICTING, list(state.conflicts.values()))
    sheet.insert(3, "label in use", state.y.iloc[rows].fillna("none"))
    return sheet


def send_sheet(session: Session, size: int) -> Path | None:
    """Write the next batch as a new sheet, unless every row is labelled or on a sheet already.

    >>> _ = (data := getfixture("tmp_path") / "fruit.csv").write_text("grams\\n5\\n7\\n150\\n")
    >>> send_sheet(Session(data), size=2).name
    'fruit.label.sheet1.csv'
    """
    with session.answers.lock:
        state = session.state()
        rows = session.next_rows(state, size, but=rows_out(session))
        if not rows:
            return None
        # A number is not used twice, even if its sheet was taken back and then deleted.
        names = [*map(str, _sheets(session)), *session.answers.table()["source"].unique()]
        prefix = _prefix(session)
        numbers = re.findall(rf"{re.escape(prefix.name)}(\d+)", " ".join(names))
        path = prefix.with_name(f"{prefix.name}{1 + max(map(int, numbers), default=0)}.csv")
        write_table(as_sheet(session, rows), path)
    return path


def take_sheets(session: Session, returned: Iterable[str | Path] = ()) -> int:
    """Record what is new on the sheets beside the answers, and on any others. Count it.

    >>> _ = (data := getfixture("tmp_path") / "fruit.csv").write_text("grams\\n5\\n7\\n150\\n")
    >>> sheet = send_sheet(Session(data), size=2)
    >>> write_table(read_cells(sheet).assign(label="plum"), sheet)
    >>> take_sheets(Session(data)), take_sheets(Session(data))
    (2, 0)
    """
    returned = [Path(path).expanduser().resolve() for path in returned]
    with session.answers.lock:
        standing, lines = session.answers.standing(), []
        for path in dict.fromkeys([*_sheets(session), *returned]):
            sheet = _read(session, path)
            if path in returned and not (sheet.index >= 0).any():
                raise ValueError(f"no row of {path.name} is in this data: is it another table's?")
            source = Path(os.path.relpath(path, session.answers.path.parent)).as_posix()
            action = "settle" if CONFLICTING in sheet else "answer"
            for row, key, label in sheet[["row_key", session.label]].itertuples():
                own = [line.label for line in standing.get(key, []) if line.source == source]
                if label and [label] != own[-1:]:
                    line = Line(key, label, action, source)
                    lines.append(session.line(row, label, action, source) if row >= 0 else line)
        session.answers.add(lines)
    return len(lines)


def sheets_out(session: Session) -> dict[Path, int]:
    """The sheets from which no answer has come yet, each with its number of rows.

    >>> _ = (data := getfixture("tmp_path") / "fruit.csv").write_text("grams\\n5\\n7\\n150\\n")
    >>> sheet = send_sheet(Session(data), size=2)
    >>> sheets_out(Session(data))[sheet]
    2
    """
    lines = session.answers.table()
    answered = set(lines["row_key"][lines["label"] != ""].tolist())
    rows = {path: _rows(session, path) for path in _sheets(session)}
    return {
        path: len(at) for path, at in rows.items() if at and answered.isdisjoint(session.keys[at])
    }


def rows_out(session: Session) -> set[int]:
    """The rows on any sheet. To delete a sheet frees those that it leaves unanswered."""
    return {row for path in _sheets(session) for row in _rows(session, path)}


def _rows(session: Session, path: Path) -> list[int]:
    return [row for row in _read(session, path).index if row >= 0]


def _prefix(session: Session) -> Path:
    path = session.answers.path
    return path.with_name(f"{path.stem.removesuffix('.answers')}.sheet")


def _sheets(session: Session) -> list[Path]:
    """Our sheets, and what people saved them as: sheet1.xlsx, sheet1 (filled).csv."""
    prefix = _prefix(session)
    found = prefix.parent.glob(f"{escape(prefix.name)}[0-9]*")
    kinds = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
    return sorted(p for p in found if p.suffix.lower() in kinds and ".answers." not in p.name)


def _read(session: Session, path: Path) -> pd.DataFrame:
    if (content := path.read_bytes()) not in session.sheets:
        session.sheets[content] = _checked(session, path)
    return session.sheets[content]


def _checked(session: Session, path: Path) -> pd.DataFrame:
    """A sheet, with its rows' positions in the data as index: -1 for one that is gone."""
    sheet = read_cells(path)
    for name in ("row_key", session.label):
        sheet = sheet.rename(columns={find_column(sheet, name, path.name): name})
    sheet["row_key"] = sheet["row_key"].str.lower()
    has_key, has_label = sheet["row_key"].str.fullmatch(KEY), sheet[session.label] != ""
    if (is_lost := has_label & ~has_key).any():
        row = is_lost.idxmax() + 1
        raise ValueError(f"{path.name}: row {row} has a label, but its row_key was changed")
    filled = sheet[has_label].drop_duplicates(["row_key", session.label])
    if twice := filled["row_key"][filled["row_key"].duplicated()].tolist():
        raise ValueError(f"{path.name} has {twice[0]} twice, with different labels: keep one")
    sheet = sheet[has_key].set_axis(session.keys.get_indexer(sheet["row_key"][has_key]))
    present = sheet[sheet.index >= 0]
    rows = session.shown.iloc[present.index]
    for name in session.shown.columns.intersection(sheet.columns).drop("row_key", errors="ignore"):
        seen, meant = present[name].tolist(), rows[name].tolist()
        if seen != meant and sorted(seen) == sorted(meant):
            raise ValueError(
                f"{path.name}: column {name!r} was sorted without row_key, so the labels may sit "
                "beside the wrong keys. Undo that sort, and sort whole rows"
            )
    return sheet
