"""From a file to its cells, as the text that was written, and from a table to a safe CSV."""

import bz2
import csv
import gzip
import json
import lzma
import re
import zlib
from io import BytesIO, TextIOWrapper
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import chardet
import clevercsv
import numpy as np
import pandas as pd

MAX_BYTES = 500_000_000  # after unpacking
MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
HEAD = 50  # the header is among this many first rows
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
FORMULA = r"'*[=+\-@\t\r]"  # a spreadsheet evaluates what starts so, unless an apostrophe leads
TOTAL = r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal):?"


def read_cells(path: str | Path) -> pd.DataFrame:
    """Every cell of a table as text, "" where empty, without the spaces around it.

    Titles, empty rows, footnotes and totals are dropped. `attrs` holds the file's name, its
    separator and the columns in which some cell had spaces around it.

    >>> from worthasking.paths import DATA
    >>> read_cells(DATA / "credit_data.csv").loc[29, ["Age", "Income"]].tolist()
    ['37', '']
    """
    path = Path(path).expanduser()
    try:
        grid, separator = _read_grid(*_unpack(path))
        cells = _find_table(grid)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, EOFError, BadZipFile, csv.Error, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"cannot read {path.name}: {str(error).strip()}") from None
    cells.attrs |= {"file": path.name, "separator": separator}
    return cells


def write_table(table: pd.DataFrame, path: Any) -> None:
    """Write a CSV for people, to a path or a binary file, that `read_table` reads back.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.

    >>> write_table(pd.DataFrame({"note": ["=1+1", "-2"]}), file := BytesIO())
    >>> file.getvalue().decode("utf-8-sig").split()
    ['note', "'=1+1", '-2']
    """

    def protect(column: pd.Series) -> pd.Series:
        if column.dtype.kind in "biufM":
            return column
        text = column.astype("str")
        is_number = text.str.fullmatch(r"-\d+\.?\d*([eE][+-]?\d+)?")
        return text.mask(text.str.match(FORMULA) & ~is_number, "'" + text)

    safe = pd.DataFrame({at: protect(column) for at, (_, column) in enumerate(table.items())})
    header = protect(pd.Series(table.columns, dtype=object)).tolist()
    safe.to_csv(path, header=header, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _check_size(n_bytes: int = 0, n_rows: int = 0, n_columns: int = 0) -> None:
    for size, limit, unit in [
        (n_bytes, MAX_BYTES, "bytes when unpacked"),
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ]:
        if size > limit:
            raise ValueError(f"it has more than {limit:,} {unit}, which is the limit")


def _unpack(path: Path) -> tuple[bytes, str]:
    """The bytes of a file, or of the one that it packs, and that file's suffix."""
    _check_size(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix == ".zip":
        with ZipFile(path) as archive:
            files = [f for f in archive.infolist() if not re.search("^__MACOSX|/$", f.filename)]
            if len(files) != 1:
                raise ValueError(f"it holds {len(files)} files; unpack it, and name the table")
            _check_size(files[0].file_size)
            return archive.read(files[0]), Path(files[0].filename).suffix.lower()
    with UNPACKERS.get(suffix, open)(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    _check_size(len(content))
    return content, Path(path.stem).suffix.lower() if suffix in UNPACKERS else suffix


def _read_grid(content: bytes, suffix: str) -> tuple[pd.DataFrame, str]:
    """All rows of a file as text, the header among them, and the separator if there is one."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(content), ""
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return _as_grid(_read_parquet(content)), ""
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=ENCODINGS)
    if found["encoding"] is None:
        raise ValueError("it is no table in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8")
    text = content.decode(found["encoding"]).replace("\0", "")
    if suffix in (".json", ".jsonl", ".ndjson"):
        lines = (json.loads(line) for line in text.split("\n") if line.strip())
        return _as_grid(
            pd.DataFrame(json.loads(text) if suffix == ".json" else lines, dtype=object)
        ), ""
    return _read_delimited(text)


def _read_workbook(content: bytes) -> pd.DataFrame:
    """The first sheet that holds more than notes."""
    from python_calamine import CalamineError

    if content.startswith(b"PK"):
        _check_size(sum(file.file_size for file in ZipFile(BytesIO(content)).infolist()))
    try:
        with pd.ExcelFile(BytesIO(content), engine="calamine") as book:
            options = {"header": None, "dtype": "str", "na_filter": False}
            sheets = (pd.read_excel(book, name, **options) for name in book.sheet_names)
            sheet = next((s for s in sheets if min(s.shape) > 1), None)
            return _drop_midnight(pd.read_excel(book, 0, **options) if sheet is None else sheet)
    except CalamineError as error:
        raise ValueError(f"it is a damaged or locked workbook ({error})") from None


def _read_parquet(content: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(BytesIO(content))
    about = file.metadata
    n_bytes = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    _check_size(n_bytes, about.num_rows, about.num_columns)
    table = file.read().to_pandas(types_mapper=pd.ArrowDtype)
    return table.reset_index(drop=not any(table.index.names))


def _as_grid(table: pd.DataFrame) -> pd.DataFrame:
    header = pd.DataFrame([table.columns.tolist()], dtype="str")
    cells = table.astype("str").set_axis(header.columns, axis=1)
    return _drop_midnight(pd.concat([header, cells], ignore_index=True))


def _drop_midnight(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1", regex=True)


def _read_delimited(text: str) -> tuple[pd.DataFrame, str]:
    n_feeds, n_returns = text.count("\n"), text.count("\r")
    _check_size(n_rows=max(n_feeds, n_returns) - 1)
    if n_returns < 2 * n_feeds:  # then a carriage return on its own ends no line
        text = re.sub(r"\r(?=\r{0,9}[^\r\n])", " ", text)
    text = re.sub(r"\A(sep=.|```\w*)(?=[\r\n])|^```\s*\Z", "", text, flags=re.MULTILINE)
    sample = "\n".join(text[:30_000].splitlines()[:HEAD])
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
    separator = (dialect and dialect.delimiter) or ","
    try:
        return _split(text, separator, csv.QUOTE_MINIMAL), separator
    except csv.Error:
        if separator != "\t":
            raise
    return _split(text, separator, csv.QUOTE_NONE), separator  # many programs write tabs so


def _split(text: str, separator: str, quoting: Any) -> pd.DataFrame:
    """A row for each record, in which the cells past its end are missing."""
    csv.field_size_limit(MAX_BYTES)
    lines = TextIOWrapper(BytesIO(text.encode()), "utf-8")
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    chunks, rows, width, n_lines = [], [], 0, 0
    try:
        for row in reader:
            rows.append(tuple(row))
            width, n_lines = max(width, len(row)), reader.line_num
            if len(rows) * width > 500_000 or width > MAX_COLUMNS:
                _check_size(n_rows=n_lines - 1, n_columns=width)
                chunks.append(_from_rows(rows))
                rows = []
    except csv.Error:
        fault = f"line {n_lines + 1} has a quotation mark that is not closed at the end of its cell"
        raise csv.Error(fault) from None
    return pd.concat([*chunks, _from_rows(rows)], ignore_index=True)


def _from_rows(rows: list[tuple[str, ...]]) -> pd.DataFrame:
    return pd.DataFrame(dict(enumerate(zip_longest(*rows))), range(len(rows)), dtype="str")


def _tidy(column: pd.Series) -> pd.Series:
    text = column.fillna("").str.strip()
    if not text.str.isascii().all():
        text = text.str.normalize("NFC")
    if text.str.startswith("'").any():
        text = text.str.replace(f"^'({FORMULA})", r"\1", regex=True)
    return text


def _find_table(grid: pd.DataFrame) -> pd.DataFrame:
    """The named columns of a grid, without what people put above, between and below the rows."""
    _check_size(n_rows=len(grid) - 1, n_columns=grid.shape[1])
    padded = [at for at, column in grid.items() if column.str.endswith(" ").any()]
    widths = grid.notna().sum(axis=1)
    grid = pd.DataFrame({at: _tidy(column) for at, column in grid.items()})
    filled = (grid != "").to_numpy(bool)
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    if grid.empty:
        raise ValueError("it is empty")
    at = _header_row(grid.head(HEAD))
    header, cells = grid.iloc[at], grid.iloc[at + 1 :]
    cells = _data_rows(cells, header, widths)
    widths, n_names = widths[cells.index], widths[header.name]
    is_long = (cells.loc[:, n_names:] != "").any(axis=1)
    is_short = widths < n_names - 1
    if is_long.any() and (widths == n_names + 1).all():
        header = header.shift(1, fill_value="")  # R gives its row names no heading
    elif is_long.any():
        fault = f"row {is_long.idxmax() + 1} has more cells than the header"
        raise ValueError(f"{fault}. Put quotation marks around a cell that holds the separator")
    elif 0 < is_short.mean() < 0.05:
        fault = f"row {is_short.idxmax() + 1} has fewer cells than the others"
        raise ValueError(f"{fault}. It may be cut off, or hold a line break that needs quoting")
    is_number = _are_numbers(header.to_numpy())
    words = header[~is_number & (header != "")]
    if is_number.any() and (cells[words.index].head(HEAD) == words).any(axis=None):
        raise ValueError("it has no header. Add a first row that names the columns")
    names = pd.Series({at: name or f"Unnamed: {at}" for at, name in header.items()})
    if names.duplicated().any():
        twice = names[names.duplicated()].iloc[0]
        raise ValueError(
            f"two columns are called {twice!r}; give each its own name in the first row"
        )
    cells = cells.set_axis(names.tolist(), axis=1).reset_index(drop=True)
    cells.attrs["padded"] = [names[at] for at in padded if at in names]
    return cells


def _header_row(head: pd.DataFrame) -> int:
    """The first row that is as full as the table's rows are. Titles and notes are shorter."""
    cells = head.to_numpy()
    filled = (cells != "").sum(axis=1)
    is_note = head.iloc[:, 0].str.endswith(":").to_numpy() & (filled == 2)
    usual = max(np.median(filled[len(filled) // 2 :]), min(2, filled.max()))
    at = int(((filled >= usual) & ~is_note).argmax())
    # A header may leave some columns unnamed, and the first full row is then one of data.
    above = filled[at - 1] if head.index[at] - 1 in head.index and not is_note[at - 1] else 0
    if above < max(2, filled[at] / 2):
        return at
    if _are_numbers(cells[at : at + 2]).any():
        return at - int(_are_numbers(cells[at]).any())
    return at - int(above >= filled[at] - 1)


def _are_numbers(cells: np.ndarray) -> np.ndarray:
    return pd.Series(cells.ravel(), dtype="str").str.fullmatch(r"-?\d[\d.,]*").to_numpy()


def _data_rows(cells: pd.DataFrame, header: pd.Series, widths: pd.Series) -> pd.DataFrame:
    """Drop the headers that joined files repeat, and the notes and totals at the end."""
    alike = cells[cells.iloc[:, 0] == header.iloc[0]]
    cells = cells.drop(alike.index[(alike.to_numpy() == header.to_numpy()).all(axis=1)])
    end = cells.tail(HEAD)
    is_lone = (end.iloc[:, 1:] == "").all(axis=1) & end.iloc[:, 0].str.contains(r"\w\W+\w")
    is_apart = (end.index.diff() > 1) | (widths[end.index] == 1)
    is_note = (is_lone[::-1].cummin()[::-1] & is_apart).cummax() & (len(header) > 2)
    cells = cells.iloc[: len(cells) - is_note.sum()]
    if len(cells) > 2:
        words = cells.iloc[-1][lambda last: last.str.contains("[A-Za-z]{2}")]
        is_total = len(words) == 1 and re.fullmatch(TOTAL, words.iloc[0])
        if is_total and (cells[words.index[0]] == words.iloc[0]).sum() == 1:
            return cells.iloc[:-1]
    return cells
