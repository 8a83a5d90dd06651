"""From a user's own file to a table, and back."""

from pathlib import Path

import pandas as pd

from worthasking.tables.columns import parse_columns
from worthasking.tables.files import read_cells, write_table

__all__ = ["parse_columns", "read_cells", "read_table", "write_table"]


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a CSV, spreadsheet, Parquet or JSON file into columns of numbers, dates and text.

    A file that is ambiguous or too large raises a ValueError that says why.

    >>> from worthasking.paths import DATA
    >>> read_table(DATA / "credit_data.csv").loc[0, ["Status", "Age"]].to_dict()
    {'Status': 'good', 'Age': 30}
    """
    return parse_columns(read_cells(path))
