import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_series_equal

from worthasking import read_table
from worthasking.tables import parse_columns

NAN = np.nan
MANY = [str(n + 0.5) for n in range(20)]


@pytest.fixture
def read(tmp_path):
    def column(cells, separator=",", beside="x"):
        table = pd.DataFrame({"value": cells, "other": beside})
        table.to_csv(tmp_path / "t.csv", sep=separator, index=False)
        return read_table(tmp_path / "t.csv")["value"]

    return column


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "?", "n/a", "NA", "", "#DIV/0!", "-", "2.5"], [1, *[NAN] * 6, 2.5]),
        (["1e3", "+2", "3.0"], [1000, 2, 3]),
        (["1e300", "-inf", "Infinity"], [1e300, -np.inf, np.inf]),
        (["123456789012345678", "1"], [123456789012345678, 1]),
        (["1,234.5", "12"], [1234.5, 12]),
        (["1,234", "12"], [1234, 12]),
        (["1,23,456", "1'000"], [123456, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1\xa0234,5", "0,125"], [1234.5, 0.125]),
        (["(7.5)", "7.5-", "−7.5", "\uff11\uff12"], [-7.5, -7.5, -7.5, 12]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["12", "12.5 kg", "3 kg"], [12, 12.5, 3]),
        (["15%", "2.5%"], [15, 2.5]),
        (["TRUE", "false", "True"], [True, False, True]),
        (["NA", "None", "x", ""], ["NA", "None", "x", NAN]),
    ],
)
def test_values(read, cells, expected):
    assert_series_equal(read(cells), pd.Series(expected, name="value"), check_exact=True)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["NA", "None"],
        ["1", "2", "3", "4+"],
        ["5 kg", "7 lb"],
        ["A1", "A2"],
        ["1.2.10", "1.3.11"],
        ["10-20", "20-30"],
        ["40-47-84", "20-00-00"],
        ["12345678901234567890", "12345678901234567891"],
        ["=1+1", "<b>x</b>"],
    ],
)
def test_text_is_kept_as_written(read, cells):
    assert read(cells).tolist() == cells


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y %H:%M",
        "%d-%b-%y",
        "%B %d, %Y",
        "%m/%d/%Y %I:%M:%S %p",
        "%Y-%m-%dT%H:%M:%S+02:00",
        "%Y-%m-%d %H:%M:%S.%fZ",
    ],
)
def test_dates(read, form):
    moments = pd.to_datetime(["2024-01-31 15:30", "2024-02-01 09:05", None])
    expected = moments if "%M" in form else moments.normalize()
    assert_series_equal(read(moments.strftime(form)), pd.Series(expected, name="value"))


def test_the_other_columns_tell_decimals_from_thousands(read):
    assert read(["1.234", "5"], ";", beside="0,5").tolist() == [1234, 5]
    assert read(["1.234", "5"], ";", beside="0.5").tolist() == [1.234, 5]
    assert read(["1,234", "5"], "\t", beside="0,5").tolist() == [1.234, 5]
    assert read(["1.234", "5"], "\t").tolist() == [1.234, 5]


def test_the_other_columns_tell_day_from_month(read):
    assert read(["01/02/2024"], beside="31/01/2024")[0] == pd.Timestamp("2024-02-01")
    assert read(["01/02/2024"], beside="01/31/2024")[0] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    ("cells", "separator", "message"),
    [
        (["5", "1.234"], ";", r"row 2 .* 'value': '1.234' may have decimals or thousands"),
        (["1,234", "5"], "\t", "may have decimals or thousands"),
        (["1.5", "2,5", "3.5"], ";", "'2,5' has another decimal mark"),
        (["03/03/2024", "01/02/2024"], ",", "row 2 .*'01/02/2024' could have its day or its month"),
        (["31/01/2024", "01/31/2024", "01/02/2024"], ",", "Write dates as 2024-01-31"),
        ([f"2023-02-{day}" for day in range(20, 30)], ",", "row 10 .*'2023-02-29' is not a date"),
        ([*MANY, "about 12"], ",", "row 21 .*'about 12' is not a number"),
        (["kg", *MANY], ",", "row 1 .*'kg' is not a number"),
    ],
)
def test_an_unclear_cell_is_named(read, cells, separator, message):
    with pytest.raises(ValueError, match=message):
        read(cells, separator)


@pytest.mark.parametrize(
    "form",
    [
        "%d/%b/%y %I:%M %p",
        "%a, %d %b %Y %H:%M:%S +0100",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%A, %B %d, %Y at %I:%M %p",
        "%Y-%m-%d %H:%M:%S CEST",
    ],
)
def test_dates_as_ticket_systems_and_mail_write_them(form):
    moments = pd.date_range("2024-01-02 09:05", periods=30, freq="77h")
    table = parse_columns(pd.DataFrame({"sent": moments.strftime(form)}))
    assert table["sent"].tolist() == moments.tolist()
