import numpy as np
import pandas as pd
import pytest

from worthasking.tables import read_cells, write_table


@pytest.fixture
def table():
    """Sixty tickets without labels, with cells that spreadsheets and browsers like to change."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "ticket": [f"{number:04}" for number in range(60)],
            "hours": [f"{hours:.2f}" for hours in rng.uniform(1, 90, 60)],
            "note": rng.choice(["=1+1", "<b>x</b>", "$a$ or $b$", 'é; "q" | r', "1-2", ""], 60),
            "queue": "",
        }
    )


@pytest.fixture
def data(table, tmp_path):
    table.to_csv(tmp_path / "tickets.csv", index=False)
    return tmp_path / "tickets.csv"


@pytest.fixture
def fill():
    def fill_in(sheet, labels, to=None):
        filled = read_cells(sheet).assign(queue=labels)
        write_table(filled, to or sheet)
        return filled

    return fill_in
