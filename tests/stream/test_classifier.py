"""One contract for every learner, live and replayed."""

import pickle

import numpy as np
import pandas as pd
import pytest
from river import linear_model, naive_bayes, preprocessing, tree
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from worthasking.stream import (
    HoeffdingTree,
    InteractiveClassifier,
    NaiveBayes,
    best_threshold,
    generate,
    refitting,
    replay,
)

CATEGORIES = ["elevel", "car", "zipcode"]
LEARNERS = {
    "default": None,
    "NaiveBayes": NaiveBayes(),
    "tree": HoeffdingTree(),
    "river": tree.HoeffdingTreeClassifier(nominal_attributes=CATEGORIES),
    "bare": LogisticRegression(),
    "no probabilities": LinearSVC(),
    "pipeline": make_pipeline(
        make_column_transformer(
            (OneHotEncoder(handle_unknown="ignore"), CATEGORIES), remainder=StandardScaler()
        ),
        LogisticRegression(),
    ),
}
every_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
both_strategies = pytest.mark.parametrize("strategy", ["4Dyn", "default"])
X, Y = generate("agrawal07", 500, seed=3)


def live(classifier, rows, labels):
    decisions = []
    for x, y in zip(rows.to_dict("records"), labels, strict=True):
        decisions.append(classifier.decide_one(x))
        if decisions[-1].ask:
            classifier.learn_one(x, y)
    return pd.DataFrame(decisions)


@every_learner
@both_strategies
def test_live_use_decides_as_replay_does_even_across_a_pickle(learner, strategy):
    run = replay(X, Y, learner, strategy, n_train=150)
    classifier = InteractiveClassifier(learner, strategy).fit(X[:150], Y[:150])
    first = live(classifier, X[150:300], Y[150:300])
    second = live(pickle.loads(pickle.dumps(classifier)), X[300:].iloc[:, ::-1], Y[300:])
    decisions = pd.concat([first, second])
    assert decisions["ask"].tolist() == run.log["asked"].tolist()
    assert decisions["prediction"].tolist() == run.log["prediction"].tolist()
    np.testing.assert_allclose(decisions["confidence"], run.log["confidence"])
    assert run.n_asked > 0
    assert run.accuracy > 0.8


@pytest.mark.parametrize("strategy", ["2TNL", "4Dyn"])
def test_rows_that_repeat_are_never_split_by_rounding(strategy):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(2, size=(3_000, 9)).astype(float))
    labels = rows.sum(axis=1) + rng.normal(size=3_000) > 4.5
    run = replay(rows, labels, NaiveBayes(), strategy)
    classifier = InteractiveClassifier(NaiveBayes(), strategy).fit(rows[:1_000], labels[:1_000])
    decisions = live(classifier, rows[1_000:], labels[1_000:])
    assert decisions["confidence"].tolist() == run.log["confidence"].tolist()


@pytest.mark.parametrize("learner", [None, NaiveBayes()])
def test_live_use_from_no_labels_decides_as_replay_does(learner):
    run = replay(X[:200], Y[:200], learner, n_train=0)
    classifier = InteractiveClassifier(learner).fit(X[:0], Y[:0])
    assert live(classifier, X[:200], Y[:200])["ask"].tolist() == run.log["asked"].tolist()
    assert run.log["asked"][:30].all()
    assert not run.log["asked"][100:].all()


@every_learner
@both_strategies
def test_a_label_that_was_not_asked_for_changes_nothing(learner, strategy):
    labels = Y.astype(str)
    run = replay(X, labels, learner, strategy, n_train=150)
    labels.loc[run.log.index[~run.log["asked"]]] = "!a class that sorts first"
    again = replay(X, labels, learner, strategy, n_train=150)
    columns = ["prediction", "confidence", "asked", "threshold"]
    pd.testing.assert_frame_equal(again.log[columns], run.log[columns])
    assert again.n_correct == 0


@every_learner
def test_a_table_is_decided_as_its_rows_are(learner):
    one, many = (InteractiveClassifier(learner).fit(X[:200], Y[:200]) for _ in range(2))
    rows = X[200:260].set_axis([7] * 60)
    expected = pd.DataFrame(map(one.decide_one, rows.to_dict("records")), rows.index)
    probabilities = many.predict_proba_many(rows)
    pd.testing.assert_frame_equal(many.decide_many(rows), expected, check_dtype=False)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(probabilities.max(axis=1), expected["confidence"])


def test_a_late_answer_is_ranked_as_it_was_judged():
    classifier = InteractiveClassifier(NaiveBayes(), "4Dyn").fit(X[:100], Y[:100])
    trained = classifier.predict_proba_many(X[:100])
    decisions = classifier.decide_many(X[100:])
    answered = decisions[decisions["ask"]][::-1][2:]  # in reverse, and two never
    classifier.learn_many(X.loc[answered.index], Y[answered.index])
    confidence = [*trained.max(axis=1), *answered["confidence"]]
    predictions = pd.concat([trained.idxmax(axis=1), answered["prediction"]])
    correct = predictions.to_numpy() == Y[predictions.index].to_numpy()
    assert classifier.threshold == pytest.approx(best_threshold(confidence, correct))


@pytest.mark.parametrize("learner", [None, NaiveBayes(), naive_bayes.GaussianNB(), GaussianNB()])
@pytest.mark.parametrize("names", [["a", "b"], [2, 4, 9], [False, True]])
def test_labels_come_back_unchanged(learner, names):
    rng = np.random.default_rng(0)
    places = rng.integers(len(names), size=90)
    rows = rng.normal(10 * places[:, None], size=(90, 2))
    labels = [names[place] for place in places]
    classifier = InteractiveClassifier(learner).fit(rows[:60], labels[:60])
    assert classifier.decide_many(rows[60:])["prediction"].tolist() == labels[60:]
    assert type(classifier.decide_one(rows[0]).prediction) is type(names[0])


@pytest.mark.parametrize("learner", [None, NaiveBayes(), naive_bayes.GaussianNB()])
def test_an_answer_may_name_a_new_class(learner):
    classifier = InteractiveClassifier(learner).fit([[0], [0.1], [5], [5.1]], list("aabb"))
    for value in [9, 9.1, 9.2, 9.3, 9.15]:
        classifier.learn_one([value], "c")
    assert classifier.decide_one([9.1]).prediction == "c"


def test_the_compiled_loop_meets_a_new_class():
    rows = np.r_[np.tile([0.0, 1, 1.2, 2], 10), np.tile([1.09, 1.11], 20)][:, None]
    run = replay(rows, list("aabb" * 10 + "c" * 40), NaiveBayes(), "3TLe", n_train=40)
    assert run.log["prediction"].iloc[-1] == "c"


@pytest.mark.parametrize("learner", [None, NaiveBayes()])
def test_a_class_without_variance(learner):
    classifier = InteractiveClassifier(learner).fit([[0], [0], [5], [6]], list("aabb"))
    assert classifier.decide_one([0]).prediction == "a"


@pytest.mark.parametrize("learner", [None, NaiveBayes()])
@pytest.mark.parametrize("scale", [1e-9, 1e6])
def test_hundreds_of_columns_of_any_scale(learner, scale):
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=150)
    rows = np.column_stack([np.ones(150), 1 + scale * rng.normal(labels[:, None], size=(150, 300))])
    found = InteractiveClassifier(learner).fit(rows[:100], labels[:100]).predict_proba_many(rows)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert (found.idxmax(axis=1) == labels).mean() > 0.95


@pytest.mark.parametrize("learner", [None, NaiveBayes()])
@pytest.mark.parametrize("value", [np.inf, -1e300])
def test_an_unusable_number_is_named_and_loses_nothing(learner, value):
    bad = X.copy()
    bad.loc[321, "loan"] = value
    with pytest.raises(ValueError, match="row 321, column 'loan'"):
        replay(bad, Y, learner)
    classifier = InteractiveClassifier(learner).fit(X[:100], Y[:100])
    before = classifier.predict_proba_many(X)
    for spoil in (classifier.fit, classifier.learn_many):
        with pytest.raises(ValueError, match="row 321, column 'loan'"):
            spoil(bad, Y)
    with pytest.raises(ValueError, match="column 'loan'"):
        classifier.learn_one(bad.loc[321], Y[321])
    pd.testing.assert_frame_equal(classifier.predict_proba_many(X), before)


@pytest.mark.parametrize("learner", [None, NaiveBayes()])
def test_empty_cells_and_missing_columns(learner):
    classifier = InteractiveClassifier(learner).fit(X[:200], Y[:200])
    assert 0.5 <= classifier.decide_one(dict.fromkeys(X.columns)).confidence <= 1
    with pytest.raises(ValueError, match="lack the column 'age'"):
        classifier.decide_many(X.drop(columns="age"))
    with pytest.raises(ValueError, match="lack the column 'age'"):
        classifier.decide_one(X.iloc[0].drop("age").to_dict())


def test_a_strategy_of_the_paper_asks_for_its_training_rows():
    decisions = live(InteractiveClassifier(NaiveBayes(), "2TNL"), X, Y)
    assert decisions["ask"][:100].all()
    assert decisions["ask"][100:].mean() < 0.5


@pytest.mark.parametrize("strategy", ["3TLe", "default"])
@pytest.mark.parametrize("budget", [0, 0.02, 0.1])
def test_the_budget_holds_at_every_row(strategy, budget):
    asked = replay(*generate("agrawal07", 8_000), NaiveBayes(), strategy, budget=budget).log[
        "asked"
    ]
    assert (asked.cumsum() <= budget * np.arange(1, len(asked) + 1) + 1e-9).all()
    assert asked.mean() >= 0.7 * budget


def test_a_flexible_model_gets_its_threshold_from_rows_it_has_not_seen():
    """A full tree is sure of every row, and right about all that it was fitted on."""
    noise = np.random.default_rng(0).integers(2, size=len(X))
    assert replay(X, noise, DecisionTreeClassifier(), "2TNL", costs=(1, 0.1)).interactivity == 100


class Counting(ClassifierMixin, BaseEstimator):
    sizes = []  # noqa: RUF012

    def fit(self, rows, labels):
        self.sizes.append(len(rows))
        self.classes_ = np.unique(labels)
        return self

    def predict_proba(self, rows):
        return np.full((len(rows), 2), 0.5)


def test_refitting_costs_a_constant_for_each_label_and_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(refitting, "MEMORY", 3_000)
    run = replay(*generate("sea01", 20_000), Counting(), "3TLe", n_train=100, costs=(1, 0))
    assert run.n_asked == 19_900
    assert sum(Counting.sizes) < 4 * 20_000
    assert max(Counting.sizes) == 3_000
    assert len(run.learner.rows) < 2 * 3_000


def test_rivers_binary_models_take_any_two_labels():
    model = preprocessing.StandardScaler() | linear_model.LogisticRegression()
    rows, labels = generate("sea01", 3_000)
    assert replay(rows, labels.astype(str), model, "4Dyn").accuracy > 0.8


def test_a_text_pipeline_takes_a_column_of_documents():
    texts = pd.Series(["cheap pills now", "lunch at noon", "cheap offer", "meeting at noon"] * 30)
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    assert replay(texts, ["spam", "ham"] * 60, model, "1NQ").accuracy == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"beta": 0}, "beta should"),
        ({"strategy": "5"}, "strategy should"),
        ({"n_train": 500}, "n_train should be from 0 to 499"),
        ({"budget": 2}, "budget should"),
        ({"costs": (0, 1)}, "costs should"),
        ({"learner": DecisionTreeClassifier}, "learner should"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        replay(X, Y, **settings)


def test_measurements_are_no_labels():
    with pytest.raises(ValueError, match="measurements"):
        replay(np.ones((3_000, 1)), np.linspace(0, 1, 3_000))
