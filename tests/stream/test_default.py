"""The default learner and strategy, on seeds that played no part in their design."""

import numpy as np
import pandas as pd
import pytest

from worthasking.stream import Audited, InteractiveClassifier, NaiveBayes, generate, replay


@pytest.mark.parametrize("name", ["agrawal02", "tree01"])
def test_it_beats_4dyn_where_naive_bayes_is_the_wrong_model(name):
    X, y = generate(name, 8_000, seed=11)
    assert replay(X, y).emic > replay(X, y, NaiveBayes(), "4Dyn").emic + 0.1


@pytest.mark.parametrize("learner", [None, NaiveBayes()])
def test_it_recovers_when_every_label_is_reversed(learner):
    rng = np.random.default_rng(11)
    X = rng.normal(size=(12_000, 2))
    y = (X[:, 0] > 0) ^ (np.arange(12_000) >= 6_000)
    run = replay(X, y, learner)
    assert len(run.classifier.drifts) == 1
    assert run.log["correct"][-3_000:].mean() > 0.95
    assert replay(X, y, NaiveBayes(), "4Dyn").log["correct"][-3_000:].mean() < 0.1


def test_it_follows_a_hyperplane_that_turns_slowly():
    X, y = generate("hyperpl01", 40_000, seed=11, rotation=0.001)
    run = replay(X, y)
    assert len(run.learner.rows) < run.n_asked
    assert run.emic > replay(X, y, NaiveBayes(), "2TNL").emic + 0.03


def test_noise_is_not_drift():
    assert replay(*generate("sea01", 40_000, seed=11)).classifier.drifts == []


def test_the_audits_estimate_is_unbiased_and_its_interval_covers():
    errors, covered = [], []
    for seed in range(60):
        X, y = generate("agrawal01-02", 8_000, seed=seed)
        run = replay(X, y, NaiveBayes(), Audited(audit_rate=0.03), n_train=300, seed=seed)
        estimate = run.classifier.accuracy_estimate
        errors.append(estimate.accuracy - run.accuracy)
        covered.append(estimate.low <= run.accuracy <= estimate.high)
    assert abs(np.mean(errors)) < 3 * np.std(errors) / np.sqrt(len(errors))
    assert np.mean(covered) >= 0.88


def test_dearer_errors_bring_more_questions():
    X, y = generate("agrawal05", 3_000, seed=11)
    shares = [replay(X, y, costs=(error, 1)).interactivity for error in (1, 5, 50)]
    assert shares[0] < 3 < shares[1] < shares[2]


def test_one_class_only_keeps_it_asking():
    rows = np.random.default_rng(0).normal(size=(400, 2))
    assert replay(rows, ["a"] * 400, n_train=200).interactivity == 100


def test_a_new_category_gives_no_certainty():
    table = pd.DataFrame({"colour": ["red", "blue"] * 150})
    classifier = InteractiveClassifier().fit(table, ["a", "b"] * 150)
    decisions = classifier.decide_many(pd.DataFrame({"colour": ["red", "green"]}))
    assert decisions["ask"].tolist() == [False, True]
    assert decisions["confidence"][1] < 0.6


def test_a_raw_table_with_text_dates_ids_and_empty_cells():
    rng = np.random.default_rng(11)
    urgent, days = rng.random(900) < 0.5, pd.date_range("2025-01-01", periods=900, freq="7h")
    filler = [" ".join(f"word{n}" for n in rng.integers(300, size=6)) for _ in range(900)]
    table = pd.DataFrame(
        {
            "id": np.arange(900),
            "text": [
                f"{text} {'outage' * bool(u)}" for text, u in zip(filler, urgent, strict=True)
            ],
            "opened": days,
            "amount": np.where(rng.random(900) < 0.2, np.nan, rng.normal(size=900)),
            "team": rng.choice(["a", "b", None], 900),
        }
    )
    labels = np.where(urgent, "page", np.where(days.day_of_week >= 5, "weekend", "desk"))
    labels[3] = "a class with one row"
    run = replay(table, labels)
    assert run.emic > 0.9
    assert run.classifier.decide_one(table.iloc[-1].to_dict()).prediction == labels[-1]


def test_hundreds_of_categories_are_each_learnt():
    shop = np.random.default_rng(11).integers(400, size=5_000)
    run = replay(pd.DataFrame({"shop": [f"s{n}" for n in shop]}), shop % 3)
    assert run.log["correct"][-1_000:].mean() > 0.95


def test_with_many_classes_it_still_follows_corners():
    X = np.random.default_rng(11).random((4_000, 2))
    assert replay(X, (X * 6).astype(int) @ [1, 6]).log["correct"][-1_000:].mean() > 0.85
