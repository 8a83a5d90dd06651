import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from worthasking.datasets import example_calls, load, split
from worthasking.pool import (
    STRATEGIES,
    ParzenWindow,
    PurchasePlan,
    compare_curves,
    learning_curve,
    next_batch,
    stopping_advice,
    stopping_point,
    summarise_curves,
)

IRIS, GLASS = split(*load("iris"), 90), split(*load("glass"), 146)


def bought(curve):
    return [row for batch in curve["bought"] for row in batch]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_curves_share_their_start_and_end_and_buy_each_row_once(strategy):
    curve, random = learning_curve(*IRIS, strategy, 16, 3), learning_curve(*IRIS, "random", 16, 3)
    assert curve["n_labels"].tolist() == [2, 18, 34, 50, 66, 82, 90]
    assert sorted(bought(curve)) == list(range(90))
    assert curve["bought"][0] == random["bought"][0]
    assert curve["auc"].iloc[-1] == pytest.approx(random["full_auc"][0], abs=1e-3)
    pd.testing.assert_frame_equal(curve, learning_curve(*IRIS, strategy, 16, 3))


@pytest.mark.parametrize("classifier", [None, LogisticRegression(), KNeighborsClassifier()])
def test_each_point_is_the_auc_of_a_refitted_model(classifier):
    X, y, X_test, y_test = IRIS
    curve = learning_curve(*IRIS, batch_size=9, classifier=classifier, sigma=1, max_labels=29)
    scale = StandardScaler().fit(X).transform
    for rows, auc in [(bought(curve), curve["auc"][3]), (range(90), curve["full_auc"][0])]:
        model = (classifier or ParzenWindow(1)).fit(scale(X)[rows], y.iloc[rows])
        scores = model.predict_proba(scale(X_test))
        assert auc == pytest.approx(
            roc_auc_score(y_test, scores, multi_class="ovr", average="weighted")
        )


def test_a_classifier_without_probabilities_and_one_with_a_wrong_parameter():
    calls = (*example_calls(0), *example_calls(1))
    assert learning_curve(*calls, batch_size=99, classifier=LinearSVC())["auc"].iloc[-1] > 0.6
    with pytest.raises(ValueError, match="'C' parameter"):
        learning_curve(*IRIS, classifier=LogisticRegression(C=-1), max_labels=20)


@pytest.mark.parametrize("strategy", ["default", "coverage", "greedy_risk"])
def test_our_strategies_see_neither_unbought_labels_nor_the_scorers_sigma(strategy):
    X, y, *test = GLASS
    order = bought(learning_curve(*GLASS, strategy, 8, max_labels=50))
    hidden = y.where(np.isin(np.arange(146), order[:42]), "another class")
    assert bought(learning_curve(X, hidden, *test, strategy, 8, max_labels=50, sigma=9)) == order


def test_the_simulation_buys_what_next_batch_would():
    X, y, *_ = GLASS
    order = bought(learning_curve(*GLASS, seed=4, max_labels=42))
    assert next_batch(X, y.where(np.isin(np.arange(146), order[:34])), 8, 4).tolist() == order[34:]


def test_a_raw_table_from_no_labels_with_test_columns_in_another_order():
    X, y, X_test, y_test = GLASS
    X, X_test = (t.assign(Ba=np.where(t.Ba > 0, "some", None), K=t.K[::2]) for t in (X, X_test))
    curve = learning_curve(X, y, X_test, y_test, batch_size=32, n_start=0)
    assert curve["auc"][0] == 0.5 and curve["full_auc"][0] > 0.75
    assert curve.equals(
        learning_curve(X, y, X_test.iloc[:, ::-1], y_test, "default", 32, n_start=0)
    )
    with pytest.raises(ValueError, match="lack the column 'Fe'"):
        learning_curve(*GLASS[:2], GLASS[2].drop(columns="Fe"), y_test)
    with pytest.raises(ValueError, match="a label for every row"):
        learning_curve(X, y.shift(), X_test, y_test)


def test_a_copy_of_the_label_is_never_a_silently_perfect_score():
    X, y, X_test, y_test = GLASS
    with pytest.warns(UserWarning, match="'answer'"):
        learning_curve(X.assign(answer=y), y, X_test.assign(answer=y_test), y_test, max_labels=9)


def test_the_default_beats_random_in_large_batches():
    X, y = load("segment")
    curves = pd.concat(
        learning_curve(*split(X, y, 310, seed), name, 16, seed).assign(strategy=name, split=seed)
        for seed in range(12)
        for name in ("random", "default")
    )
    assert compare_curves(curves).set_index("strategy").loc["default", "deficiency_high"] < 1


def test_summaries_against_a_paired_t_interval():
    rng = np.random.default_rng(0)
    heights = {"random": rng.uniform(0.6, 0.7, 30), "ours": rng.uniform(0.75, 0.85, 30)}
    curves = pd.concat(
        pd.DataFrame({"n_labels": [2, 4, 10], "auc": [h, h, 0.9], "strategy": name, "split": i})
        for name, values in heights.items()
        for i, h in enumerate(values)
    ).assign(full_auc=0.9)
    ours = compare_curves(curves).iloc[1]
    interval = stats.ttest_rel(heights["ours"], heights["random"]).confidence_interval()
    assert [ours.area_gain_low, ours.area_gain_high] == pytest.approx(np.array(interval) * 5 / 8)
    gaps = [0.9 - heights["ours"], 0.9 - heights["random"]]
    assert ours.deficiency == pytest.approx(gaps[0].mean() / gaps[1].mean())
    ratio = lambda a, b, axis: a.mean(axis) / b.mean(axis)  # noqa: E731
    resampled = stats.bootstrap(gaps, ratio, paired=True, random_state=0).confidence_interval
    assert [ours.deficiency_low, ours.deficiency_high] == pytest.approx(resampled, abs=0.01)
    assert (ours.labels_needed, ours.labels_saved, ours.reached) == (10, 0, 1)
    with pytest.raises(ValueError, match="tell the curves apart"):
        summarise_curves(curves, by="strategy")
    with pytest.raises(ValueError, match="baseline"):
        compare_curves(curves, baseline="risk")


def test_planned_batches_grow_with_the_labels_and_the_cost_of_a_round():
    sizes = {
        cost: learning_curve(*GLASS, "random", PurchasePlan(2, cost))["n_labels"]
        .diff()[1:]
        .tolist()
        for cost in (0, 2, 20, 1e300)
    }
    assert set(sizes[0]) == {1} and sizes[1e300] == [144]
    assert sizes[2][:-1] == sorted(sizes[2][:-1]) and sizes[2][0] < sizes[20][0]
    for costs in [(0, 1), (1, -1), (1, np.nan)]:
        with pytest.raises(ValueError, match="_cost should be"):
            PurchasePlan(*costs)


@pytest.mark.parametrize("classifier", [None, LogisticRegression(), KNeighborsClassifier()])
def test_stops_early_and_near_the_full_auc_with_any_model(classifier):
    parts = split(*load("segment"), 1_200, seed=5)
    curve = learning_curve(*parts, batch_size=96, classifier=classifier)
    stop = stopping_point(*parts[:2], curve, classifier=classifier)
    assert stop.stopped and stop.n_labels < 600 and stop.full_auc - stop.auc < 0.01


def test_never_stops_on_little_evidence():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(5_000, 4)), np.full(5_000, None)
    for labels in ([], ["a"] * 300, ["a"] * 299 + ["b"], rng.choice(["a", "b"], 300)):
        y[: len(labels)] = labels
        assert not stopping_advice(X, y).stop
    assert stopping_advice(X, X[:, 0] > 0) == (True, 0)
