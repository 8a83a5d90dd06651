import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from worthasking.features import Features, column_kinds


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    words = ["refund", "late", "parcel", "login", "broken", "invoice", "please", "help"]
    days = pd.Series(pd.date_range("2024-01-01", periods=80, freq="31h"))
    return pd.DataFrame(
        {
            "row": np.arange(80),
            "code": [f"T-{i}" for i in range(80)],
            "amount": np.where(rng.random(80) < 0.1, np.nan, rng.normal(size=80)),
            "paid": rng.random(80) < 0.5,
            "queue": rng.choice(["a", "b", None], 80),
            "opened": days,
            "closed": days.dt.tz_localize("UTC").astype(str),
            "message": [" ".join(rng.choice(words, 6)) for _ in range(80)],
            "nothing": np.nan,
        }
    )


def test_kinds(table):
    expected = ["id", "id", "number", "number", "category", "date", "date", "text", "empty"]
    assert list(column_kinds(table).values()) == expected


def test_a_lone_counting_column_is_a_number():
    assert column_kinds(pd.DataFrame({"x": np.arange(50)})) == {"x": "number"}


def test_numbers_are_standardised_as_by_scikit_learn():
    X = np.column_stack([np.random.default_rng(0).normal(5, 3, (30, 3)), np.full(30, 0.1)])
    expected = StandardScaler().fit_transform(X)
    np.testing.assert_allclose(Features().fit(X).transform(X), expected, atol=1e-12)


@pytest.mark.parametrize("dense", [False, True])
def test_a_row_alone_and_in_another_column_order_is_encoded_the_same(table, dense):
    features = Features(dense).fit(table)
    whole = features.transform(table)
    assert sparse.issparse(whole) != dense
    for i in range(12):
        alone = features.transform(pd.DataFrame([table.iloc[i].to_dict()]).iloc[:, ::-1])
        assert abs(alone - whole[i : i + 1]).max() < 1e-12


def test_an_unseen_category_is_all_zeros():
    features = Features().fit(pd.DataFrame({"c": ["a", "b"]}))
    assert features.transform(pd.DataFrame({"c": ["z"]})).tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("column", "value"), [("amount", np.inf), ("amount", 1e300), ("amount", "x"), ("closed", "x")]
)
def test_an_unusable_cell_is_named(table, column, value):
    features = Features().fit(table)
    table[column] = [value if i == 7 else cell for i, cell in enumerate(table[column])]
    with pytest.raises(ValueError, match=f"row 7, column '{column}'"):
        features.transform(table)


def test_a_missing_column_is_named(table):
    with pytest.raises(ValueError, match="lack the column 'queue'"):
        Features().fit(table).transform(table.drop(columns="queue"))
