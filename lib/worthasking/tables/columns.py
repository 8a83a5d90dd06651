"""From cells of text to columns of numbers, dates, booleans and text."""

import numpy as np
import pandas as pd

MISSING = r"(?i)|\?+|[-–—.]+|n[/.]?a\.?|nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?"
CODE = r"0\d+|\d{19,}"  # as a number, it would lose its zeros or its last digits
PLAIN = r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf(inity)?))"
# By decimal mark: how a number may be written, and what may stand between its thousands.
NUMBERS = {
    ".": (PLAIN + r"|[+-]?[1-9]\d{0,2}((,\d\d)*([, '’]\d{3})+)(\.\d*)?", "[, '’]"),
    ",": (PLAIN.replace(r"\.", ",") + r"|[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?", "[. '’]"),
}
UNIT = r" ?[%$€£¥]| [A-Za-zµμ°][A-Za-z/]{0,5}"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
CLOCK = r"(,?[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])? ?(Z|UTC|[+-]\d\d(:?\d\d)?)?)?"
YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
IN_WORDS = rf"(\d\d?[- ]{MONTH}[- ]|{MONTH} \d\d?,? )(\d{{4}}|\d\d)"
DATE = f"({YEAR_FIRST}|{YEAR_LAST}|{IN_WORDS}){CLOCK}"


def parse_columns(cells: pd.DataFrame) -> pd.DataFrame:
    """Give each column of `read_cells` its type, or name a cell that could be read in two ways.

    >>> cells = pd.DataFrame({"kg": ["1.234,5", "?"], "code": ["007", "NA"]})
    >>> parse_columns(cells).to_dict("list")
    {'kg': [1234.5, nan], 'code': ['007', 'NA']}
    """
    about, cells = cells.attrs, pd.DataFrame(cells)  # attrs would be copied at every step
    columns, undecided, marks = {}, {}, set()
    for name, column in cells.items():
        codes, distinct = column.factorize()  # each value is read once
        values = pd.Series(distinct, name=name)
        try:
            readings = _readings(values, np.bincount(codes, minlength=len(values)))
        except ValueError as error:
            raise _fault(column, about, *error.args) from None
        if len(readings) == 2:
            undecided[name] = readings, codes, values
        else:
            marks |= readings.keys() & {".", ","}
            columns[name] = readings.popitem()[1].array.take(codes)
    separator = about.get("separator", "")
    for name, (readings, codes, values) in undecided.items():
        # 1.234 or 1,234: the file's other numbers tell which, or else its separator may.
        has_commas = values.str.contains(",").any()
        is_usual = separator == "," or (not has_commas and separator != ";")
        if len(marks) != 1 and not is_usual:
            first = values[values.str.contains("[.,]")].iloc[0]
            fix = "may have decimals or thousands. Write it with other than three decimals"
            raise _fault(cells[name], about, first, f"{fix}, or save the file as .xlsx")
        mark = "." if is_usual and (separator != "\t" or len(marks) != 1) else min(marks)
        columns[name] = readings[mark].array.take(codes)
    return pd.DataFrame({name: columns[name] for name in cells}, index=cells.index, copy=False)


def _fault(column: pd.Series, about: dict, value: str, cause: str) -> ValueError:
    row = column.index[int((column == value).argmax())] + 1
    where = f"{about.get('file', 'the table')}, row {row} below the header, column {column.name!r}"
    return ValueError(f"{where}: {value[:60]!r} {cause}")


def _readings(values: pd.Series, counts: np.ndarray) -> dict[str, pd.Series]:
    """The ways to read a column's distinct values, under their decimal mark if they have one."""
    text = values if values.str.isascii().all() else values.str.normalize("NFKC")
    text = text[~text.str.fullmatch(MISSING)]
    if text.empty and (values == "").all():
        return {"": pd.Series(np.nan, values.index)}
    if text.empty:
        return {"": values.mask(values == "")}
    if len(text) <= 6 and text.str.lower().isin(["true", "false"]).all():
        truth = (text.str.lower() == "true").astype("boolean").reindex(values.index)
        return {"": truth if truth.hasnans else truth.astype(bool)}
    is_date = text.str.fullmatch(DATE)
    if _is_mostly(is_date, values, counts, "a date") and (dates := _dates(text)) is not None:
        return {"": dates.reindex(values.index)}
    if not text.str.fullmatch(CODE).any():
        is_plain = text.str.fullmatch(PLAIN).all()
        text = text if is_plain else _without_ornaments(text)
        fits = {mark: text.str.fullmatch(pattern) for mark, (pattern, _) in NUMBERS.items()}
        if _is_mostly(fits["."] | fits[","], values, counts, "a number"):
            marks = [mark for mark in fits if fits[mark].all()]
            if not marks:
                odd = min((values[fit.index[~fit]] for fit in fits.values()), key=len).iloc[0]
                raise ValueError(odd, "has another decimal mark than the rest. Use one throughout")
            if not text.str.contains("[.,]").any():
                return {"": _numbers(text, ".", values.index)}
            return {mark: _numbers(text, mark, values.index) for mark in marks}
    return {"": values.mask(values == "")}


def _is_mostly(fits: pd.Series, values: pd.Series, counts: np.ndarray, kind: str) -> bool:
    """Whether all values fit. A few slips among many that do must not turn them into text."""
    odd = fits.index[~fits]
    is_rare = counts[odd].sum() <= max(1, counts[fits.index].sum() / 50)
    if 0 < len(odd) <= 5 and is_rare and fits.sum() > 10:
        raise ValueError(values[odd[0]], f"is not {kind}, as the rest are. Correct or empty it")
    return odd.empty


def _without_ornaments(text: pd.Series) -> pd.Series:
    """Drop a currency sign or a unit that is the same throughout, and put the minus in front."""
    if not text.str.contains(r"^\W*\d").any():
        return text
    for pattern in (r"([$€£¥] ?)", f"({UNIT})$"):
        units = text.head(1).str.extract(pattern)[0].dropna()
        text = text.str.replace(units.iloc[0], "", n=1) if len(units) else text
    return text.str.replace(r"^\((.+)\)$|^(.+)-$|^[−–](.+)$", r"-\1\2\3", regex=True)


def _numbers(text: pd.Series, mark: str, index: pd.Index) -> pd.Series:
    plain = text.str.replace(NUMBERS[mark][1], "", regex=True).str.replace(",", ".")
    if len(text) == len(index) and plain.str.fullmatch(r"-?\d{1,18}").all():
        return plain.astype("int64[pyarrow]").astype("int64")
    numbers = plain.astype("float64[pyarrow]").astype(float).reindex(index)
    is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
    return numbers.astype("int64") if is_whole else numbers


def _dates(text: pd.Series) -> pd.Series | None:
    """Dates by the local clock, or None if they only look like dates."""
    day = text.str.replace(f"{CLOCK}$", "", regex=True)
    clock = text.str.replace(r"^.*?($|[ T](\d\d?:[\d:.]+( ?[AaPp][Mm])?).*)", r"\2", regex=True)
    has_year_last = day.str.fullmatch(YEAR_LAST)
    parts = day[has_year_last].drop_duplicates().str.extract(r"(\d+)(.)(\d+)")
    first, second = parts[0].astype(int), parts[2].astype(int)
    is_day_first, is_month_first = ((first > 12) | (parts[1] == ".")).any(), (second > 12).any()
    if (first > 31).any() or (second > 31).any():
        return None
    if is_day_first == is_month_first and (unclear := (first != second) & (first <= 12)).any():
        fix = "could have its day or its month first. Write dates as 2024-01-31, or save as .xlsx"
        raise ValueError(text[unclear.idxmax()], fix)
    dates = pd.to_datetime(day.mask(has_year_last), format="mixed", errors="coerce").fillna(
        pd.to_datetime(day[has_year_last], format="mixed", errors="coerce", dayfirst=is_day_first)
    )
    times = pd.to_datetime("1970-01-01 " + clock, format="mixed", errors="coerce")
    moments = (dates + (times - pd.Timestamp(0))).dt.as_unit("us")
    if moments.isna().mean() > 0.2:
        return None
    if moments.hasnans:
        raise ValueError(text[moments.isna().idxmax()], "is not a date. Correct or empty it")
    return moments
