"""A classifier's promises, held against new images: bursts, adapted rows and unequal classes."""

from dataclasses import replace

import numpy as np
import pytest

import semetric
from made_up import World
from semetric.classification.filing import LeftOutAnswers
from semetric.classification.recipe import Recipe
from semetric.classification.space import Problem
from semetric.dataset.columns import Columns
from semetric.dataset.splitting import draw_split
from semetric.dataset.taxonomy_files.source import TaxonomySource
from semetric.descriptors.describer import Descriptor
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.tasks.auditing import audit

RIDGE = {"method": "semantic-kernel"}
TUNED = RIDGE | {"whitening": 0.0, "gamma": 0.5, "penalty": 0.3}


def problem(y, *parts, descriptors=None, **columns):
    labels, ids = np.array([f"c{n:02d}" for n in y], object), np.arange(len(y)).astype(str)
    items = Columns.of(ids, labels=labels, digests=ids.astype(object), **columns)
    descriptors = descriptors or [Descriptor(f"part{n}") for n in range(len(parts))]
    training = TrainingSet(items, draw_split(items, 0).validation, descriptors, list(parts))
    classes = Classes.placed(sorted(set(labels)), TaxonomySource("flat"))
    return ClassificationProblem(training, classes, Recipe())


def vectors(world, y):
    return world.draw(y)[1]["x"]


def answered(fitted, *parts):
    votes = fitted.votes(parts)
    answers = votes.ranking[:, 0]
    return answers, votes.probabilities[np.arange(len(answers)), answers], votes.probabilities


def in_bursts(world, y, length):
    X = vectors(world, y).repeat(length, axis=0)
    return y.repeat(length), X + 0.1 * world.rng.normal(size=X.shape).astype(np.float32)


@pytest.fixture(scope="module")
def bursts():
    world, new = World(8, spread=2.0, width=24), np.arange(2000) % 8
    y, X = in_bursts(world, np.arange(120) % 8, 4)
    return Classifier.fit(problem(y, X)), new, vectors(world, new)


def test_with_bursts_the_second_figure_is_the_one_that_holds(bursts):
    fitted, new, queries = bursts
    accuracy, expected = 100 * np.mean(answered(fitted, queries)[0] == new), fitted.expected
    assert fitted.rests_apart and expected["accuracy"] > accuracy + 15
    assert expected["accuracy_apart_low"] < accuracy < expected["accuracy_apart_high"]


def test_with_bursts_confidences_backing_off_and_novelty_hold_for_new_images(bursts):
    fitted, new, queries = bursts
    answers, confidences, probabilities = answered(fitted, queries)
    assert abs(confidences.mean() - np.mean(answers == new)) < 0.08
    assert fitted.backoff.curve(probabilities, new, np.array([fitted.penalty(90)]))[0, 0] > 0.88
    assert np.mean(fitted.novelties([queries])[0] > 0.95) < 0.12


def test_without_look_alikes_the_two_figures_agree():
    world, y = World(8, spread=2.0, width=24), np.arange(400) % 8
    fitted = Classifier.fit(problem(y, vectors(world, y)), RIDGE)
    assert not fitted.rests_apart
    assert fitted.expected["accuracy_apart"] == pytest.approx(fitted.expected["accuracy"], abs=3)


def test_the_users_own_groups_come_first():
    y, X = in_bursts(World(4, spread=2.5, width=24), np.arange(40) % 4, 4)
    own = np.arange(len(y)) // 2  # half a burst each
    fitted = Classifier.fit(problem(y, X, groups=own, group_names=own.astype(str)), TUNED)
    assert not fitted.rests_apart
    assert fitted.expected["accuracy_apart"] == fitted.expected["accuracy"] > 95


def test_a_stored_model_keeps_what_its_promises_rest_on(tmp_path):
    world = World(4, spread=2.0, width=24)
    y, X = in_bursts(world, np.arange(60) % 4, 3)
    model = semetric.fit(world.draw(y)[0], embeddings={"x": X}, taxonomy="flat")
    model.save(tmp_path / "model.h5")
    before, after = model.classifier, semetric.load_model(tmp_path / "model.h5").classifier
    assert after.rests_apart and after.expected == before.expected
    assert after.threshold(70) == before.threshold(70) < 1
    assert after.voter.least_share == before.voter.least_share > 0


@pytest.fixture(scope="module")
def adapted():
    """A network that has learned three quarters of the labels by heart, the wrong ones too."""
    world, truth = World(6, spread=2.0, width=16), np.arange(600) % 6
    y, seen = np.where(np.arange(600) < 24, (truth + 3) % 6, truth), np.arange(600) < 450
    frozen, moved = vectors(world, truth), vectors(world, truth)
    moved[seen] = world.centres[y[seen]] + 0.3 * (moved - world.centres[truth])[seen]
    learned = Descriptor("adapted", seen=np.flatnonzero(seen).astype(str))
    return world, y, seen, frozen, moved, learned


@pytest.mark.parametrize("method", ["auto", "knn", "probe"])
def test_nothing_is_calibrated_or_promised_on_rows_that_a_network_saw(adapted, method):
    world, y, seen, _, moved, learned = adapted
    recipe = Recipe(method=method, decision="softmax" if method == "probe" else "balanced")
    fitted = Classifier.fit(replace(problem(y, moved, descriptors=[learned]), recipe=recipe))
    assert not seen[fitted.left_out.rows].any() and not seen[fitted.left_out_answers.rows].any()
    new = np.arange(3000) % 6
    answers, confidences, _ = answered(fitted, vectors(world, new))
    accuracy = 100 * np.mean(answers == new)
    assert fitted.expected["accuracy_low"] < accuracy < fitted.expected["accuracy_high"]
    assert method != "auto" or abs(100 * confidences.mean() - accuracy) < 7


def test_the_audit_goes_by_the_frozen_vectors(adapted):
    _, y, _, frozen, moved, learned = adapted
    given = problem(y, frozen, moved, descriptors=[Descriptor("frozen"), learned])
    most_suspect = audit(Classifier.fit(given, RIDGE))["id"][:24].astype(int)
    assert np.mean(most_suspect < 24) > 0.5


def test_an_audit_without_frozen_vectors_says_what_it_cannot_check(adapted):
    _, y, _, _, moved, learned = adapted
    with pytest.warns(semetric.InputWarning, match="450 images cannot be checked"):
        audit(Classifier.fit(problem(y, moved, descriptors=[learned]), TUNED))


@pytest.mark.parametrize("length", [1, 5])
def test_accepted_answers_are_as_right_as_was_asked_with_unequal_classes_and_groups(length):
    sizes, reached, of_hindsight = (
        np.array([120, 60, 30, 20, 10, 5]) * (3 if length == 1 else 1),
        [],
        [],
    )
    for seed in range(4):
        world, new = World(6, spread=1.5, seed=seed), np.repeat(np.arange(6), 10 * sizes)
        y, X = in_bursts(world, np.repeat(np.arange(6), sizes), length)
        groups = np.arange(len(y)) // length
        given = problem(y, X, groups=groups, group_names=groups.astype(str))
        fitted = Classifier.fit(given, TUNED | {"method": "semantic-linear", "penalty": 10.0})
        answers, confidences, _ = answered(fitted, vectors(world, new))
        accepted, right = fitted.accepts(answers, confidences, 90), answers == new
        running = np.cumsum(right[np.argsort(-confidences)]) / np.arange(1, len(new) + 1)
        reached.append(right[accepted].mean())
        of_hindsight.append(accepted.sum() / np.flatnonzero(running >= 0.9).max())
        assert fitted.accepted_share(90) == pytest.approx(100 * accepted.mean(), abs=10)
    assert min(reached) > 0.885 and np.mean(reached) > 0.9 and np.mean(of_hindsight) > 2 / 3


@pytest.mark.parametrize("length", [1, 10])
def test_a_threshold_seldom_falls_short_however_long_the_groups_are(length, rng):
    """Confidences are uniform and calibrated, so those above t are right at (1 + t) / 2."""
    thresholds = []
    for _ in range(200):
        confidences = rng.random(600)
        right, groups = rng.random(600) < confidences, np.arange(600)
        groups, confidences, right = (v.repeat(length) for v in (groups, confidences, right))
        confidences = confidences + 1e-6 * rng.random(len(groups))
        answers = LeftOutAnswers(groups, groups, groups, confidences, right, np.ones(1))
        thresholds.append(answers.threshold(85))
    assert np.mean(np.array(thresholds) < 0.7) < 0.1 and np.median(thresholds) < 0.85


def test_a_few_right_answers_vouch_for_nothing():
    world, y = World(2, spread=0.1), np.arange(20) % 2
    fitted = Classifier.fit(problem(y, vectors(world, y)), TUNED)
    assert fitted.expected["accuracy"] == 100 and fitted.threshold(80) < 1
    assert fitted.threshold(95) == np.inf and fitted.accepted_share(95) == 0


def test_the_share_of_answers_that_name_a_class_stands_beside_backing_off(bursts):
    fitted, new, queries = bursts
    votes, items = fitted.votes([queries]), Columns.of(new, labels=fitted.labels[new])
    nodes, _ = fitted.backoff.answer(votes.probabilities, fitted.penalty())
    naming = 100 * np.mean([fitted.concepts[node] in fitted.labels for node in nodes])
    assert 0 < naming < 100
    assert fitted.assess(votes, items).scores["backoff_class_share"] == pytest.approx(naming)
    assert fitted.expected["backoff_class_share"] == pytest.approx(naming, abs=12)


@pytest.mark.parametrize(("width", "spread"), [(32, 0.7), (128, 1.5)])
@pytest.mark.parametrize("large", [1, 2, 5])
def test_classes_of_one_image_hold_their_own_beside_large_ones(large, width, spread, rng):
    centres, y = rng.normal(size=(10 + large, width)), np.arange(10 + large)
    y, new = np.append(y, y[10:].repeat(29)), y.repeat(100)
    X, queries = (
        (centres[own] + spread * rng.normal(size=(len(own), width))).astype(np.float32)
        for own in (y, new)
    )
    alone, beside = (Classifier.fit(problem(y[:n], X[:n])) for n in (10 + large, len(y)))
    right_alone, right = (answered(fitted, queries)[0] == new for fitted in (alone, beside))
    assert right[new < 10].mean() > right_alone[new < 10].mean() - 0.05
    assert right[new >= 10].mean() > 0.95
    assert beside.unjudged == beside.labels[:10].tolist()
    assert beside.accepts(np.array([0, 10]), np.ones(2), 80).tolist() == [False, True]


@pytest.mark.parametrize("balance", ["auto", "equal"])
def test_no_answer_is_far_less_likely_than_another_class(balance):
    world, sizes = World(8, spread=2.0), np.array([200, 3, 60, 2] * 2)
    y, new = np.repeat(np.arange(8), sizes), np.arange(2000) % 8
    given = replace(problem(y, vectors(world, y)), recipe=Recipe(balance=balance))
    answers, confidences, probabilities = answered(
        Classifier.fit(given, TUNED), vectors(world, new)
    )
    assert (answers != probabilities.argmax(axis=1)).any()
    assert (confidences >= probabilities.max(axis=1) / 5).all()


def test_the_baselines_are_tuned_without_look_alikes_too(rng):
    y, alike = np.arange(200) // 50, np.arange(200) // 5
    given = Problem(y, y, np.arange(200), np.arange(200) % 5 == 0, None, rng, alike=alike)
    tuning = given.tuning_rows()
    assert tuning.sum() == 40 and not set(alike[tuning]) & set(alike[~tuning])
