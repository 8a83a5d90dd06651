import numpy as np
import pandas as pd
import pytest

from worthasking.tables.examples import prepare
from worthasking.tables.trials import follows_label, trial_rows


def examples(**columns):
    return prepare(pd.DataFrame(columns).astype("str"), "kind")


def test_duplicates_go_even_under_new_ids_or_with_other_spacing():
    texts = [f"please send item {n} today" for n in range(60)]
    again = [text.upper().replace(" ", "  ") for text in texts]
    rows, account = trial_rows(examples(id=range(120), text=texts + again, kind=["a", "b"] * 60))
    assert rows.tolist() == list(range(60))
    assert "60 repeat an earlier row and are left out" in account


def test_a_new_date_makes_a_new_case_only_among_coarse_columns():
    rest = {"day": pd.date_range("2024-01-01", periods=120), "kind": ["a", "b", "b"] * 40}
    fine = {name: np.tile(np.random.default_rng(0).random(60), 2) for name in "uvw"}
    assert len(trial_rows(examples(**fine, **rest))[0]) == 60
    assert len(trial_rows(examples(shop=["x", "y"] * 60, **rest))[0]) == 120


def test_a_serial_number_that_is_not_known_as_an_id_makes_no_new_case():
    texts = [f"please send item {n} today" for n in range(60)]
    serials = np.random.default_rng(0).choice(10**7, 180, replace=False)
    rest = {"ticket": serials, "kind": ["a", "b"] * 90}
    assert len(trial_rows(examples(text=texts * 3, **rest))[0]) == 60
    assert len(trial_rows(examples(shop=["x", "y", "z"] * 60, **rest))[0]) == 180
    mostly_zero = np.random.default_rng(0).integers(-90, 10, (9, 180)).clip(0)
    assert (
        len(trial_rows(examples(**dict(zip("abcdefghi", mostly_zero, strict=True)), **rest))[0])
        == 180
    )


def test_choices_of_many_words_are_no_free_text():
    rng = np.random.default_rng(0)
    survey = {"school": rng.choice(["some college but no degree", "left school at sixteen"], 300)}
    survey["kind"] = rng.choice(["x", "y"], 300)
    assert len(trial_rows(examples(**survey))[0]) == 300
    assert len(trial_rows(examples(**survey, day=pd.date_range("2024", periods=300)))[0]) == 300


def test_cases_that_look_alike_stay_but_pasted_rows_do_not():
    rng = np.random.default_rng(0)
    coarse = {name: rng.integers(5, size=2_000) for name in "abc"}
    assert len(trial_rows(examples(**coarse, kind=rng.choice(["x", "y"], 2_000)))[0]) == 2_000
    label_of = rng.choice(["x", "y"], (5, 5, 5))
    pasted = examples(**coarse, kind=label_of[tuple(coarse.values())])
    assert len(trial_rows(pasted)[0]) == 125
    assert len(trial_rows(pasted, keep_repeats=True)[0]) == 2_000


def test_too_little_to_try_is_refused():
    with pytest.raises(ValueError, match="needs 40 labelled rows, and has 20"):
        trial_rows(examples(size=np.arange(60) / 7, kind=["a", "b", *[""] * 4] * 10))
    with pytest.raises(ValueError, match="every row has the class 'a'"):
        trial_rows(examples(size=np.arange(60) / 7, kind="a"))


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.97, 0.03], [0.1] * 10])
def test_sorted_and_blocked_labels_are_told_from_mixed_ones(shares):
    mixed = np.random.default_rng(0).choice(len(shares), 1_000, p=shares)
    assert not follows_label(pd.Series(mixed))
    assert follows_label(pd.Series(np.sort(mixed)))
    assert follows_label(pd.Series(np.sort(mixed.reshape(5, -1)).ravel()))
