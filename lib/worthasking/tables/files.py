"""From a file to its cells, as the text that was written, and from a table to a safe CSV."""

import bz2
import csv
import gzip
import lzma
import re
import zlib
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import charset_normalizer
import clevercsv
import numpy as np
import pandas as pd

MAX_BYTES = 500_000_000  # after unpacking
MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
HEAD = 50  # the header is among this many first rows
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
FORMULA = r"'*[=+\-@\t\r]"  # a spreadsheet evaluates what starts so, unless an apostrophe leads
TOTAL = r"(?i)((grand )?totals?|sum|summe|gesamt|totale|totaal):?"


def read_cells(path: str | Path) -> pd.DataFrame:
    """Every cell of a table as text, "" where empty, without the spaces around it.

    Titles, empty rows and a closing row of totals are dropped. `attrs` holds the file's name, its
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
    decoded = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    if decoded is None:
        raise ValueError("it is no table in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8")
    text = str(decoded).replace("\0", "")
    del content, decoded
    if suffix in (".json", ".jsonl", ".ndjson"):
        options = {"dtype": False, "convert_dates": False, "precise_float": True}
        return _as_grid(pd.read_json(StringIO(text), lines=suffix != ".json", **options)), ""
    return _read_delimited(text)


def _read_workbook(content: bytes) -> pd.DataFrame:
    """The first sheet that holds more than notes."""
    from python_calamine import CalamineError

    if content.startswith(b"PK"):
        _check_size(sum(file.file_size for file in ZipFile(BytesIO(content)).infolist()))
    try:
        with pd.ExcelFile(BytesIO(content), engine="calamine") as book:
            options = {"header": None, "dtype": "str", "na_filter": False}
            sheets = (book.parse(name, **options) for name in book.sheet_names)
            sheet = next((s for s in sheets if min(s.shape) > 1), None)
            return _drop_midnight(book.parse(0, **options) if sheet is None else sheet)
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
    columns = [pd.concat([pd.Series([str(n)]), c.astype("str")]) for n, c in table.items()]
    return _drop_midnight(pd.DataFrame(dict(enumerate(c.array for c in columns))))


def _drop_midnight(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.apply(lambda c: c.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", r"\1", regex=True))


def _read_delimited(text: str) -> tuple[pd.DataFrame, str]:
    text = re.sub(r"\A(sep=.|```\w*)\s*\n", "", text).rstrip().removesuffix("\n```")
    if not text:
        return pd.DataFrame(), ""
    lines = list(islice(StringIO(text[:1_000_000], newline=None), HEAD))
    dialect = clevercsv.Detector().detect("".join(lines)[:20_000], delimiters=list(",;\t|"))
    separator = (dialect and dialect.delimiter) or ","
    rows = csv.reader((line[:100_000] for line in lines), delimiter=separator)
    width = max(map(len, rows))
    _check_size(n_rows=max(text.count("\n"), text.count("\r")), n_columns=width)
    source = BytesIO(text.encode())
    del text
    try:
        chunks = pd.read_csv(
            source,
            sep=separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skipinitialspace=separator != "\t",
            chunksize=1 + 500_000 // width,
        )
        return pd.concat(chunks, ignore_index=True), separator
    except pd.errors.ParserError as error:
        fault = str(error).strip().rpartition("error: ")[2]
        raise ValueError(f"{fault}. Look for a stray quotation mark or {separator!r}") from None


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
    padded = [at for at, c in grid.items() if (c.str.startswith(" ") | c.str.endswith(" ")).any()]
    grid = pd.DataFrame({at: _tidy(column) for at, column in grid.items()})
    filled = grid != ""
    grid = grid.loc[filled.any(axis=1), filled.any()]
    if grid.empty:
        raise ValueError("it is empty")
    at = _header_row(grid.head(HEAD))
    header, cells = grid.iloc[at], grid.iloc[at + 1 :]
    cells = cells[(cells != header).any(axis=1)]  # joined files repeat their header
    if len(cells) > 2 and _is_total(cells):
        cells = cells.iloc[:-1]
    names = pd.Series({at: name or f"Unnamed: {at}" for at, name in header.items()})
    if names.duplicated().any():
        twice = names[names.duplicated()].iloc[0]
        raise ValueError(f"two columns are called {twice!r}; give each a name of its own on top")
    cells = cells.set_axis(names.tolist(), axis=1).reset_index(drop=True)
    cells.attrs["padded"] = [names[at] for at in padded if at in names]
    return cells


def _header_row(head: pd.DataFrame) -> int:
    """The first row that is as full as the table's rows are. Titles and notes are shorter."""
    filled = (head != "").sum(axis=1).to_numpy()
    is_full = filled >= max(np.median(filled[len(filled) // 2 :]), min(2, filled.max()))
    at = int(is_full.argmax())
    # A header may leave some columns unnamed, and the first full row is then one of data.
    numbers = pd.to_numeric(head.iloc[at], errors="coerce").notna()
    is_below_names = at > 0 and filled[at - 1] > 1 and filled[at - 1] >= filled[at] / 2
    return at - int(is_below_names and (numbers.any() or head.iloc[at - 1, 0] == ""))


def _is_total(cells: pd.DataFrame) -> bool:
    last = cells.iloc[-1]
    words = last[last.str.contains("[A-Za-z]{2}")]
    if len(words) != 1 or not re.fullmatch(TOTAL, words.iloc[0]):
        return False
    return bool((cells[words.index[0]] == words.iloc[0]).sum() == 1)
