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
import pandas as pd

from worthasking.files import write_atomically
from worthasking.tables.layout import HEAD, find_table

MAX_BYTES = 500_000_000  # after unpacking
MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000
# With more code pages on offer, a file with a few accents is often taken for the wrong one.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
UNPACKERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
FORMULA = r"'*[=+\-@\t\r]"  # a spreadsheet evaluates what starts so, unless an apostrophe leads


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
        _check_size(n_rows=len(grid) - 1, n_columns=grid.shape[1])
        widths = grid.notna().sum(axis=1)
        grid = _tidy(grid)
        cells = find_table(grid, widths)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror or error}") from None
    except (ValueError, EOFError, BadZipFile, csv.Error, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"cannot read {path.name}: {str(error).strip()}") from None
    cells.attrs |= {"file": path.name, "separator": separator}
    return cells


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write a CSV for people, whole or not at all, that `read_table` reads back.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.

    >>> write_table(pd.DataFrame({"note": ["=1+1", "-2"]}), path := getfixture("tmp_path") / "t")
    >>> path.read_text("utf-8-sig").split()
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
    file = BytesIO()
    safe.to_csv(file, header=header, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    write_atomically(Path(path).expanduser(), file.getvalue())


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
    text = _decode(content)
    if suffix == ".json":
        return _as_grid(pd.DataFrame(json.loads(text), dtype=object)), ""
    if suffix in (".jsonl", ".ndjson"):
        records = [json.loads(line) for line in text.split("\n") if line.strip()]
        return _as_grid(pd.DataFrame(records, dtype=object)), ""
    return _read_delimited(text)


def _decode(content: bytes) -> str:
    encoding = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        compat_names=False,
        include_encodings=ENCODINGS,
        no_match_encoding=None,
    )["encoding"]
    if not encoding:
        raise ValueError("it is no table in UTF-8, UTF-16 or Windows-1252; save it as CSV UTF-8")
    return content.decode(encoding).replace("\0", "")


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


def _tidy(grid: pd.DataFrame) -> pd.DataFrame:
    """The cells without spaces around them, and without the apostrophe that guards a formula."""
    columns = {}
    for at, column in grid.items():
        text = column.fillna("").str.strip()
        if not text.str.isascii().all():
            text = text.str.normalize("NFC")
        if text.str.startswith("'").any():
            text = text.str.replace(f"^'({FORMULA})", r"\1", regex=True)
        columns[at] = text
    tidy = pd.DataFrame(columns)
    tidy.attrs["padded"] = [at for at, column in grid.items() if column.str.endswith(" ").any()]
    return tidy
