"""The answers file: a CSV that only ever gains lines, and that many processes may share."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from filelock import FileLock

from worthasking.tables import read_cells, write_table

ACTIONS = ["answer", "settle", "skip", "undo"]


class Line(NamedTuple):
    """One line of the file, but for its time."""

    row_key: str
    label: str
    action: str  # one of ACTIONS
    source: str  # a sheet, or one sitting at the widget
    row: str = ""  # how the row begins, for a person to know it by


class Answers:
    """Reads and adds to an answers file. Once `add` returns, the lines are safely on the disk.

    >>> answers = Answers(getfixture("tmp_path") / "answers.csv")
    >>> answers.add([Line("r1", "spam", "answer", "me"), Line("r1", "", "undo", "me")])
    >>> answers.standing()
    {'r1': []}
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.lock = FileLock(self.path.with_name(f".{self.path.name}.lock"), timeout=60)
        self._content: bytes | None = None
        self._table = pd.DataFrame()

    def table(self) -> pd.DataFrame:
        """The file as it is now, whoever wrote to it last."""
        content = self.path.read_bytes() if self.path.exists() else b""
        if content != self._content:
            columns = [*Line._fields[:-1], "time", "row"]
            table = read_cells(self.path) if content else pd.DataFrame(columns=columns, dtype="str")
            if missing := [name for name in Line._fields if name not in table]:
                raise ValueError(f"{self.path} is no answers file: it has no column {missing[0]!r}")
            table["action"] = table["action"].str.lower().replace("", "answer")
            if unknown := sorted(set(table["action"]) - set(ACTIONS)):
                raise ValueError(f"{self.path}: {unknown[0]!r} is none of {', '.join(ACTIONS)}")
            self._content, self._table = content, table
        return self._table

    def standing(self) -> dict[str, list[Line]]:
        """Each key's lines, oldest first. An undo takes back the last one from its own source."""
        table, lines = self.table(), defaultdict[str, list[Line]](list)
        for line in map(Line, *(table[name].tolist() for name in Line._fields)):
            earlier = lines[line.row_key]
            if line.action != "undo":
                earlier.append(line)
            elif own := [at for at, old in enumerate(earlier) if old.source == line.source]:
                del earlier[own[-1]]
        return dict(lines)

    def add(self, lines: Iterable[Line]) -> None:
        """Add lines, all or none. The whole file is replaced, so that it is never half written."""
        new = pd.DataFrame(lines, columns=Line._fields, dtype="str")
        if new.empty:
            return
        new["time"] = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
        with self.lock:
            table = pd.concat([self.table(), new], ignore_index=True).fillna("")
            write_table(table, self.path)
            self._content, self._table = self.path.read_bytes(), table
