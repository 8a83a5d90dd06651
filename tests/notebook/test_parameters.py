import pytest

from worthasking.notebook.parameters import ParameterError, declared, resolve

PARAMETERS = declared("""
n_rows: Count = 101_000  # rows (in all) (quick: 5_000)
n_train: Count = 1_000  # training rows
beta: Positive = 0.5  # β
batch_sizes: list[Count] = [1, 4, 8]  # sizes
shuffle: bool = True  # whether to shuffle
label: str = "#1"  # a column
budget: Share | None = None  # a cap
quick: bool = False  # small
""")


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("batch_sizes", "[1,4]", [1, 4]),
        ("batch_sizes", "1,4", [1, 4]),
        ("batch_sizes", 4, [4]),
        ("n_rows", "1e5", 100_000),
        ("n_rows", 1e5, 100_000),
        ("shuffle", "false", False),
        ("label", "007", "007"),
        ("label", "None", "None"),
        ("label", 7, "7"),
        ("budget", "none", None),
        ("budget", "0.1", 0.1),
    ],
)
def test_text_is_converted(name, given, expected):
    value = resolve(PARAMETERS, {name: given})[name]
    assert value == expected
    assert type(value) is type(expected)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n_row": 5}, "unknown parameter n_row: did you mean n_rows"),
        ({"beta": "0"}, "beta should be greater than 0, not '0'"),
        ({"beta": "nan"}, "beta should be"),
        ({"batch_sizes": "[0]"}, "batch_sizes should be greater than or equal to 1"),
        ({"batch_sizes": "[1"}, "batch_sizes should be a list"),
        ({"batch_sizes": []}, "batch_sizes should list at least one"),
        ({"n_train": 6000, "quick": True}, r"n_train should be less than n_rows \(5000\)"),
        ({"n_rows": "2.5"}, "n_rows should be a valid integer"),
    ],
)
def test_bad_values_are_named(given, message):
    with pytest.raises(ParameterError, match=message):
        resolve(PARAMETERS, given)


def test_a_given_value_wins_over_the_quick_one():
    assert resolve(PARAMETERS, {"quick": "true"})["n_rows"] == 5_000
    assert resolve(PARAMETERS, {"quick": True, "n_rows": 7_000})["n_rows"] == 7_000
    assert PARAMETERS["n_rows"].meaning == "rows (in all)"
