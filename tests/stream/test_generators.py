import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from worthasking.stream.generators import DRIFTING, STREAMS, generate

# Share of the second class in 101,000 rows of MOA's own streams, seed 1.
MOA_SHARES = {
    "agrawal01": 0.3265,
    "agrawal02": 0.6177,
    "agrawal03": 0.4639,
    "agrawal04": 0.6152,
    "agrawal05": 0.5976,
    "agrawal06": 0.6007,
    "agrawal07": 0.5144,
    "agrawal08": 0.0189,
    "agrawal09": 0.5139,
    "agrawal10": 0.0021,
    "sea01": 0.6425,
    "sea02": 0.5741,
    "sea03": 0.7038,
    "sea04": 0.5373,
}


@pytest.mark.parametrize(("name", "share"), MOA_SHARES.items())
def test_classes_are_as_common_as_in_moa(name, share):
    margin = 4 * np.sqrt(2 * share * (1 - share) / 101_000)
    assert generate(name)[1].mean() == pytest.approx(share, abs=margin)


@pytest.mark.parametrize("name", STREAMS)
def test_a_short_stream_is_the_start_of_a_long_one(name):
    X, y = generate(name, 300, seed=4)
    X_long, y_long = generate(name, 1_000, seed=4)
    pd.testing.assert_frame_equal(X, X_long[:300])
    pd.testing.assert_series_equal(y, y_long[:300])
    assert not X.equals(generate(name, 300, seed=5)[0])


@pytest.mark.parametrize("function", [1, 2, 3, 4, 6, 7])  # river departs from MOA in the rest
def test_agrawal_rules_agree_with_river(function):
    from river.datasets.synth import Agrawal

    X, y = generate(f"agrawal{function:02}", 3_000, perturbation=0)
    X["elevel"] = X["elevel"].cat.codes
    rule = Agrawal(function - 1)._classification_functions[function - 1]
    same = y == [rule(*row) for row in X.itertuples(index=False)]
    assert same.nunique() == 1  # river swaps the two classes in some rules


def test_agrawal_attributes_before_perturbation():
    X, _ = generate("agrawal01", 30_000, perturbation=0)
    earns = X["salary"] < 75e3
    assert (X["commission"] > 0).equals(earns)
    for sample, low, high in [
        (X["salary"], 20e3, 150e3),
        (X["commission"][earns], 10e3, 75e3),
        (X["loan"], 0, 500e3),
        (X["hvalue"] / (9 - X["zipcode"].cat.codes), 50e3, 150e3),
    ]:
        assert stats.kstest(sample, stats.uniform(low, high - low).cdf).pvalue > 1e-3
    for column, size in {"age": 61, "hyears": 30, "elevel": 5, "car": 20, "zipcode": 9}.items():
        counts = X[column].value_counts()
        assert len(counts) == size
        assert stats.chisquare(counts).pvalue > 1e-3


def test_perturbation_follows_labelling_and_clips_as_in_moa():
    (clean, y_clean), (X, y) = generate("agrawal07", perturbation=0), generate("agrawal07")
    assert y.equals(y_clean)
    assert (X["salary"] - clean["salary"]).abs().max() == pytest.approx(6_500, rel=0.01)
    assert (X["commission"] == 0).equals(clean["commission"] == 0)
    assert sorted(X["age"].unique()) == list(range(20, 81))
    assert (X["hvalue"] == 135e3).mean() == pytest.approx(0.886, abs=0.006)


@pytest.mark.parametrize(("name", "noise"), [("sea02", 0.1), ("hyperpl01", 0.05)])
def test_labels_are_flipped_at_the_default_rate(name, noise):
    flipped = generate(name)[1] != generate(name, noise=0)[1]
    assert flipped.mean() == pytest.approx(noise, abs=0.004)


def test_hyperplanes_are_binary_whatever_they_declare():
    (X1, y1), (X2, y2) = generate("hyperpl01", 500), generate("hyperpl02", 500)
    assert X1.equals(X2) and y1.equals(y2)
    assert STREAMS["hyperpl03"].declared_classes == 5
    assert set(generate("hyperpl03", 500)[1]) == {0, 1}


def test_a_hyperplane_is_linear_until_it_rotates():
    def late_accuracy(rotation):
        X, y = generate("hyperpl01", 50_000, noise=0, rotation=rotation)
        model = LogisticRegression(C=1e4).fit(X[:2_000], y[:2_000])
        return model.score(X[-2_000:], y[-2_000:])

    assert late_accuracy(0) > 0.98
    assert late_accuracy(0.001) < 0.9


def test_trees_have_no_noise_and_their_depth_sets_the_difficulty():
    def accuracy(depth):
        X, y = generate("tree02", 12_000, depth=depth)
        X = pd.get_dummies(X)
        model = DecisionTreeClassifier(random_state=0).fit(X[:10_000], y[:10_000])
        return model.score(X[10_000:], y[10_000:])

    assert accuracy(2) > 0.995 > accuracy(6)
    X, y = generate("tree03", 5_000)
    assert (X.dtypes == "category").sum() == 10 and X.shape[1] == 50
    assert set(y) == set(range(5))


@pytest.mark.parametrize("name", DRIFTING)
def test_drift_changes_the_concept_and_leaves_the_attributes(name):
    X, y = generate(name, 10_100)
    (X_before, before), (_, after) = (generate(part, 10_100) for part in DRIFTING[name])
    assert X.equals(X_before)
    assert y[:5_100].equals(before[:5_100]) and y[5_100:].equals(after[5_100:])


def test_gradual_drift_follows_a_sigmoid():
    y = generate("agrawal01-02", 40_000, change_at=10_000, width=8_000)[1]
    before, after = generate("agrawal01", 40_000)[1], generate("agrawal02", 40_000)[1]
    changed = (y == after)[before != after]
    for row in (4_000, 10_000, 13_000, 30_000):
        expected = 1 / (1 + np.exp(-4 * (row - 10_000) / 8_000))
        assert changed.loc[row - 500 : row + 500].mean() == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("agrawl07", {}, "did you mean agrawal07"),
        ("iris", {}, "there are agrawal01, "),
        ("sea01", {"depth": 3}, "sea01 has no setting depth: it has noise"),
        ("sea01", {"width": 3}, "no setting width"),
        ("sea01", {"noise": 10}, "noise should be a number from 0 to 1"),
        ("sea01", {"noise": np.nan}, "noise should be"),
        ("sea01", {"n_rows": 0}, "n_rows should be a whole number of at least 1"),
        ("sea01", {"seed": -1}, "seed should be"),
        ("tree01", {"depth": 50}, "depth should be a whole number from 0 to 10"),
    ],
)
def test_bad_input_is_named(name, options, message):
    with pytest.raises(ValueError, match=message):
        generate(name, **options)
