"""From cells of text to columns of numbers, dates, booleans and text."""

import numpy as np
import pandas as pd

MISSING = r"(?i)|\?+|[-–—.]+|n[/.]?a\.?|nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?"
CODE = r"0\d+|\d{19,}"  # as a number, it would lose its zeros or its last digits
SIMPLE = r"(-?(0|[1-9]\d{0,14})(\.\d+)?)?"  # most numbers, which need no second look
PLAIN = r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf(inity)?))"
# By decimal mark: how a number may be written, and what may stand between its thousands.
NUMBERS = {
    ".": (PLAIN + r"|[+-]?[1-9]\d{0,2}((,\d\d)*([, '’]\d{3})+)(\.\d*)?", "[, '’]"),
    ",": (PLAIN.replace(r"\.", ",") + r"|[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?", "[. '’]"),
}
UNIT = r" ?[%$€£¥]| [A-Za-zµμ°][A-Za-z/]{0,5}"
MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
ZONE = r"Z|UTC|GMT|[A-Z]{1,3}[ESD]T|[+-]\d\d(:?\d\d)?"
CLOCK = rf"(,?[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])? ?({ZONE})?)?"
YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
YEAR_LAST = r"\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
IN_WORDS = rf"(\d\d?[-/ ]{MONTH}[-/ ]|{MONTH} \d\d?,? )(\d{{4}}|\d\d)"
DATE = f"({YEAR_FIRST}|{YEAR_LAST}|{IN_WORDS}){CLOCK}"
WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
UNCLEAR = {
    "number": "may have decimals or thousands. Write it as 1234 or 1.2340, or save it as .xlsx",
    "date": "could have its day or its month first. Write dates as 2024-01-31, or save as .xlsx",
}


class _Unreadable(Exception):
    """The place of a value among the distinct ones, and what is wrong with it."""


def parse_columns(cells: pd.DataFrame, habits: set[str] | None = None) -> pd.DataFrame:
    """Give each column of `read_cells` its type, or name a cell that could be read in two ways.

    Where a column leaves its decimal mark or the order of day and month open, the other columns
    decide. What they show is added to `habits`, which can be passed on to a second file.

    >>> cells = pd.DataFrame({"kg": ["1.234,5", "?"], "code": ["007", "NA"]})
    >>> parse_columns(cells).to_dict("list")
    {'kg': [1234.5, nan], 'code': ['007', 'NA']}
    """
    habits = set() if habits is None else habits
    separator = cells.attrs.get("separator", "")
    columns, undecided = {}, []
    for name, column in cells.items():
        if separator in (",", "") and column.str.fullmatch(SIMPLE).all():
            columns[name] = _whole(column.replace("", None).astype("float64[pyarrow]"))
            continue
        codes, distinct = column.factorize()  # each value is read once
        values = pd.Series(distinct)
        try:
            readings = _readings(values, np.bincount(codes, minlength=len(values)))
        except _Unreadable as error:
            place, cause = error.args
            raise _fault(column, values[place], cause) from None
        if len(readings) == 2:
            undecided.append((column, codes, values, readings))
        else:
            habit, reading = readings.popitem()
            habits.add(habit)
            columns[name] = reading.array.take(codes)
    for column, codes, values, readings in undecided:
        one, other = readings.values()
        unclear, likely = values[(one != other) & one.notna()], readings.keys() & habits
        has_points = not likely and separator != ";" and not unclear.str.contains(",").any()
        if "." in readings and (separator == "," or has_points):
            likely = {"."}
        if len(likely) != 1:
            raise _fault(column, unclear.iloc[0], UNCLEAR["number" if "." in readings else "date"])
        columns[column.name] = readings[likely.pop()].array.take(codes)
    return pd.DataFrame({name: columns[name] for name in cells}, index=cells.index, copy=False)


def _fault(column: pd.Series, value: str, cause: str) -> ValueError:
    row = column.index[int((column == value).argmax())] + 1
    where = f"{column.attrs.get('file', 'the table')}, row {row} below the header"
    return ValueError(f"{where}, column {column.name!r}: {value[:60]!r} {cause}")


def _readings(values: pd.Series, counts: np.ndarray) -> dict[str, pd.Series]:
    """The ways to read a column's distinct values, each under the habit that it assumes."""
    text = values if values.str.isascii().all() else values.str.normalize("NFKC")
    text = text[~text.str.fullmatch(MISSING)]
    if text.empty and (values == "").all():
        return {"": pd.Series(np.nan, values.index)}
    if text.empty:
        return {"": values.mask(values == "")}
    if len(text) <= 6 and text.str.lower().isin(["true", "false"]).all():
        truth = (text.str.lower() == "true").astype("boolean").reindex(values.index)
        return {"": truth if truth.hasnans else truth.astype(bool)}
    moments = _day_then_clock(text)
    is_date = moments.str.fullmatch(DATE)
    if _is_mostly(is_date, counts, "a date") and (dates := _dates(moments)):
        return {habit: reading.reindex(values.index) for habit, reading in dates.items()}
    if not text.str.fullmatch(CODE).any():
        is_plain = text.str.fullmatch(PLAIN).all()
        text = text if is_plain else _without_ornaments(text)
        fits = {mark: text.str.fullmatch(pattern) for mark, (pattern, _) in NUMBERS.items()}
        if _is_mostly(fits["."] | fits[","], counts, "a number"):
            marks = [mark for mark in fits if fits[mark].all()]
            if not marks:
                odd = min((fit.index[~fit] for fit in fits.values()), key=len)[0]
                raise _Unreadable(odd, "has another decimal mark than the rest. Use one throughout")
            if not text.str.contains("[.,]").any():
                return {"": _numbers(text, ".", values.index)}
            return {mark: _numbers(text, mark, values.index) for mark in marks}
    return {"": values.mask(values == "")}


def _is_mostly(fits: pd.Series, counts: np.ndarray, kind: str) -> bool:
    """Whether all values fit. A few slips among many that do must not turn them into text."""
    odd = fits.index[~fits]
    allowed = counts[fits.index].sum() * (0.02 if len(odd) <= 5 else 0.005)
    if 0 < counts[odd].sum() <= max(1, allowed) and fits.sum() > 10:
        raise _Unreadable(odd[0], f"is not {kind}, as the rest are. Correct or empty it")
    return odd.empty


def _without_ornaments(text: pd.Series) -> pd.Series:
    """Drop a currency sign or a unit that is the same throughout, and put the minus in front."""
    if not text.str.contains(r"^\W*\d").any():
        return text
    for pattern in (r"[$€£¥] ?", f"(?:{UNIT})$"):
        for unit in text[text.str.contains(pattern)].head(1).str.extract(f"({pattern})")[0]:
            text = text.str.replace(unit, "", n=1)
    return text.str.replace(r"^\((.+)\)$|^(.+)-$|^[−–](.+)$", r"-\1\2\3", regex=True)


def _numbers(text: pd.Series, mark: str, index: pd.Index) -> pd.Series:
    plain = text.str.replace(NUMBERS[mark][1], "", regex=True).str.replace(",", ".")
    if len(text) == len(index) and plain.str.fullmatch(r"-?\d{1,18}").all():
        return plain.astype("int64[pyarrow]").astype("int64")
    return pd.Series(_whole(plain.astype("float64[pyarrow]").reindex(index)), index)


def _whole(column: pd.Series) -> np.ndarray:
    """Integers if all the numbers are whole, however they were written, and floats if not."""
    numbers = column.to_numpy(float, na_value=np.nan)
    is_whole = ((numbers == numbers.round()) & (np.abs(numbers) < 2**53)).all()
    return numbers.astype("int64") if is_whole else numbers


def _day_then_clock(text: pd.Series) -> pd.Series:
    """Dates as mail and logs write them, without the weekday or "at", and with the clock last."""
    if not text.head(20).str.match(rf"{WEEKDAY}|.{{6,20}} at \d").any():
        return text
    text = text.str.replace(WEEKDAY, "", regex=True).str.replace(" at ", " ")
    return text.str.replace(r"^(\w+) +(\d\d?)( \d\d:.*)( \d{4})$", r"\1 \2\4\3", regex=True)


def _dates(text: pd.Series) -> dict[str, pd.Series]:
    """Dates by the local clock. There is no reading if they only look like dates."""
    day = text.str.replace(f"{CLOCK}$", "", regex=True)
    clock = text.str.replace(r"^.*?($|[ T](\d\d?:[\d:.]+( ?[AaPp][Mm])?).*)", r"\2", regex=True)
    times = pd.to_datetime("1970-01-01 " + clock, format="mixed", errors="coerce") - pd.Timestamp(0)
    has_year_last = day.str.fullmatch(YEAR_LAST)
    parts = day[has_year_last].drop_duplicates().str.extract(r"(\d+)(.)(\d+)")
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 31).any() or (second > 31).any():
        return {}
    shown = {"day first": (first > 12) | (parts[1] == "."), "month first": second > 12}
    habits = [habit for habit in shown if shown[habit].any()] or list(shown)
    if len(habits) == 2 and ((first == second) | (first > 12) | (second > 12)).all():
        habits = [""]
    readings = {}
    for habit in habits:
        options = {"format": "mixed", "errors": "coerce"}
        late = pd.to_datetime(day[has_year_last], dayfirst=habit == "day first", **options)
        dates = pd.to_datetime(day.mask(has_year_last), **options).fillna(late) + times
        if dates.isna().mean() > 0.2:
            return {}
        if dates.hasnans:
            raise _Unreadable(dates.isna().idxmax(), "is not a date. Correct or empty it")
        readings[habit] = dates.dt.as_unit("us")
    return readings
