"""What is accepted, how two models compare, and what a model says of itself."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import semetric
from made_up import World
from semetric import InputError, InputWarning
from semetric.classification.recipe import Recipe
from semetric.evaluation.differences import recall_differences
from semetric.model.candidates import Candidate
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.history import History
from semetric.tasks import comparing, promises
from semetric.tasks.model import Model


@pytest.fixture(scope="module")
def world():
    return World(spread=1.1)


@pytest.fixture(scope="module")
def training(world):
    return world.each(80)


@pytest.fixture(scope="module")
def model(training):
    return semetric.fit(training[0], embeddings=training[1], taxonomy="flat")


@pytest.fixture(scope="module")
def test(world):
    return world.each(150)


def right(model, table, X):
    return np.array([answer.label for answer in model.predict(embeddings=X)]) == table["label"]


def test_accepted_answers_keep_their_precision_and_every_command_agrees(model, test):
    table, X = test
    answers = model.predict(embeddings=X, precision=95)
    accepted = np.array([answer.accepted for answer in answers])
    precision = 100 * right(model, table, X)[accepted].mean()
    assert precision >= 94 > 100 * right(model, table, X).mean() and accepted.mean() > 0.4
    assert not any(answer.accepted for answer in answers if answer.unknown)
    scores = model.evaluate(table, embeddings=X)
    assert scores["accepted_95"] == pytest.approx(100 * accepted.mean())
    assert scores["accepted_95_accuracy"] == pytest.approx(precision)
    assert model.info()["expected_accepted_95"] == pytest.approx(scores["accepted_95"], abs=6)
    assert model.predict(embeddings=X)[0].accepted is None


def test_a_precision_that_nothing_vouches_for_accepts_nothing_and_says_so(model, test):
    with pytest.warns(InputWarning, match="no label is accepted"):
        answers = model.predict(embeddings=test[1], precision=100)
    assert {answer.accepted for answer in answers} == {False}
    with pytest.raises(InputError, match="in percent"):
        model.predict(embeddings=test[1], precision=0.95)


def test_a_strange_batch_is_warned_of_and_a_usual_or_lopsided_one_is_not(world, model, recwarn):
    for _, X in (world.each(40), world.each(1), world.draw([2] * 200)):
        model.predict(embeddings=X)
    assert not recwarn
    with pytest.warns(InputWarning, match="clearly stranger"):
        model.predict(embeddings={"x": world.each(10)[1]["x"] + 1.5})


def test_evaluates_interval_is_wilsons_and_follows_the_released_scores(model, test):
    table, X = test
    scores = model.evaluate(table, embeddings=X)
    wilson = stats.binomtest(right(model, table, X).sum(), len(table)).proportion_ci(0.95, "wilson")
    ends = scores[["accuracy_low", "accuracy_high"]].tolist()
    assert ends == pytest.approx([100 * wilson.low, 100 * wilson.high], abs=0.02)
    assert list(scores.index[8:13]) == [
        *("backoff_accuracy", "backoff_specificity", "images", "seen_images"),
        "backoff_class_share",
    ]


def test_a_comparison_is_a_paired_t_interval_and_names_the_class_that_gained(training, model, test):
    (table, X), lacking = test, (training[0]["label"] != "c05").to_numpy()
    old = semetric.fit(
        training[0][lacking], embeddings={"x": training[1]["x"][lacking]}, taxonomy="flat"
    )
    with pytest.warns(InputWarning, match="the other model lacks the classes 'c05'"):
        found = model.compare(old, table, embeddings=X)
        by_label = model.compare(old, table, embeddings=X, by="label")
    ours, theirs = (100.0 * right(own, table, X) for own in (model, old))
    interval = stats.ttest_rel(ours, theirs).confidence_interval()
    assert list(found.columns) == ["this", "other", "difference", "low", "high"]
    assert found.loc["accuracy"].tolist() == pytest.approx(
        [ours.mean(), theirs.mean(), (ours - theirs).mean(), *interval]
    )
    assert found.attrs["gained"] == ["c05"] == list(by_label.index[:1])
    assert by_label.at["c05", "other"] == 0 and "this model is better" in comparing.summary(found)


def test_two_images_of_two_are_no_clear_gain():
    won = np.ones(2, bool)
    row = recall_differences(np.arange(2), np.array(["a", "a"]), won, ~won).loc["a"]
    assert row["low"] < 0 and row["difference"] == row["high"] == 100


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_a_rename_is_no_difference(model, test):
    def named_anew(table):
        return table.assign(label=table["label"].replace("c07", "newt"))

    renamed = model.update(rename={"c07": "newt"})
    for this, other in ((renamed, model), (model, renamed)):
        for table in (test[0], named_anew(test[0])):
            found = this.compare(other, table, embeddings=test[1])
            assert abs(found["difference"]).max() < 0.5 and found.at["accuracy", "other"] > 70


def test_taggers_with_different_keywords_compare_as_they_evaluate(training, test):
    def tagged(table, words):
        family = table["label"].str[1:].astype(int) // 2
        return pd.DataFrame({"id": table["id"], "labels": table["label"] + family.map(words)})

    new, old = (
        semetric.fit(tagged(training[0][:160], words), embeddings={"x": training[1]["x"][:160]})
        for words in ("|f{}".format, lambda family: "")
    )
    table, X = tagged(test[0], "|f{}".format), test[1]
    with pytest.warns(InputWarning, match="lacks the keywords"):
        found = new.compare(old, table, embeddings=X)
        scores = [own.evaluate(table, embeddings=X) for own in (new, old)]
    for score in ("f1", "micro_f1"):
        assert found.loc[score, ["this", "other"]].tolist() == pytest.approx(
            [own[score] for own in scores]
        )
        assert scores[0][f"{score}_low"] < scores[0][score] < scores[0][f"{score}_high"]
    assert found.at["micro_f1", "low"] > 0 and {"f0", "f3"} <= {*found.attrs["gained"]}


def test_the_gain_from_twice_the_labels_is_near_the_real_one():
    world = World(classes=20, width=60, spread=3)
    (table, X), (test, test_X) = world.each(40), world.each(200)
    half = semetric.fit(table[:400], embeddings={"x": X["x"][:400]}, taxonomy="flat")
    whole = semetric.fit(table, embeddings=X, taxonomy="flat")
    real = whole.compare(half, test, embeddings=test_X).at["accuracy", "difference"]
    facts = half.info()
    assert real > 3 and facts["gain_from_twice_the_labels"] == pytest.approx(real, abs=3)
    assert facts["learning_curve_images"] == [50, 100, 200, 400]
    assert np.diff(facts["learning_curve_accuracy"]).min() > 0


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
def test_small_and_missed_classes_need_images_most():
    table, X = World(spread=1.3).draw(np.repeat(np.arange(8), [40, 40, 40, 3, 40, 40, 1, 40]))
    model = semetric.fit(table, embeddings=X, taxonomy="flat")
    assert model.info()["classes_that_need_images"][:2] == ["c06", "c03"]
    assert "nothing of 1 class with no image that could be left out: 'c06'" in "".join(
        promises.expectations(model)
    )


@pytest.mark.filterwarnings("ignore::semetric.InputWarning")
@pytest.mark.parametrize("method", ["knn", "probe"])
def test_a_curve_is_drawn_where_a_smaller_set_has_single_images_of_a_class(method):
    table, X = World(20).each(3)
    own = semetric.fit(table, embeddings=X, taxonomy="flat").classifier
    recipe = Recipe(method, k=5, decision="softmax" if method == "probe" else "balanced")
    model = Model(Classifier.fit(ClassificationProblem(own.training, own.classes, recipe)), None)
    assert model.info()["learning_curve_images"] == [15, 30, 60]


def test_info_gives_the_date_the_history_and_the_candidates(model):
    tried = Candidate("dinov2", 71.25, 30.2), Candidate("dinov2+color", 77.0, 31.9, True)
    history = History.fitted(640).after(["added 3 images"])
    facts = replace(model, candidates=tried, history=history).info()
    assert facts["date"] == date.today().isoformat()
    assert [line[12:] for line in facts["history"]] == ["fitted on 640 images", "added 3 images"]
    assert facts["candidates"] == ["dinov2: 71.2%, 30 s", "dinov2+color: 77.0%, 32 s (chosen)"]


def test_bursts_get_a_second_figure_and_the_words_for_it():
    world = World(spread=1.6)
    table, X = world.each(12)
    table = pd.concat([table.assign(id=table["id"] + f"-{shot}") for shot in range(4)])
    bursts = np.tile(X["x"], (4, 1)) + 0.05 * world.rng.normal(size=(len(table), 12))
    model = semetric.fit(table, embeddings={"x": bursts}, taxonomy="flat")
    facts, text = model.info(), " ".join(promises.expectations(model))
    assert facts["rests_apart"] and "rest on the second figure" in text
    for name in ("expected_accuracy", "expected_accuracy_apart", "expected_backoff_accuracy"):
        assert f"{facts[name]:.1f}%" in text
    assert f"{facts['expected_backoff_class_share']:.0f}% of those answers still name" in text
    assert facts["learning_curve_accuracy"][-1] == pytest.approx(facts["expected_accuracy_apart"])
