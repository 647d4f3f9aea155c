"""What `auto` makes of fused features, label text, rare classes and a taxonomy."""

from dataclasses import replace

import numpy as np
import pytest

from made_up import World
from semetric.classification import auto as choosing
from semetric.classification.decision import favouring_rare_classes
from semetric.classification.recipe import Recipe
from semetric.classification.voting import Voter
from semetric.dataset.columns import Columns
from semetric.dataset.splitting import draw_split
from semetric.dataset.taxonomy_files.source import TaxonomySource, read_taxonomy_source
from semetric.descriptors.describer import Descriptor
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.label_texts import LabelText
from semetric.model.training_set import TrainingSet
from semetric.registry import METHODS

FLAT = TaxonomySource("flat")


def problem(world, y, parts, taxonomy_source=FLAT, text=None, **recipe):
    items = Columns.of(np.arange(len(y)).astype(str), labels=world.labels[y].astype(object))
    descriptors = [Descriptor(f"part{n}") for n in range(len(parts))]
    training = TrainingSet(items, draw_split(items, 0).validation, descriptors, parts)
    return ClassificationProblem(
        training, Classes.placed(world.labels.tolist(), taxonomy_source), Recipe(**recipe), text
    )


def vectors(world, y):
    return world.draw(y)[1]["x"]


def answers(fitted, parts):
    return fitted.trained[fitted.votes(parts).ranking[:, 0]]


@pytest.mark.parametrize("method", ["auto", "svm", "knn"])
def test_fusion_takes_what_each_part_knows_and_mutes_noise(method, rng):
    halves = World(4, 1, 0.6, 6, seed=1), World(4, 1, 0.6, 6, seed=2)

    def parts(y):
        noise = 1000 * rng.normal(size=(len(y), 6)).astype(np.float32)
        return [vectors(halves[0], y % 4), vectors(halves[1], y // 4) / 1000, noise]

    y, new = np.arange(320) % 16, np.arange(800) % 16
    decision = METHODS[method].decision or "majority"
    fitted = Classifier.fit(problem(World(16), y, parts(y), method=method, decision=decision))
    weights = [part.scale**2 for part in fitted.fusion]
    assert sum(weights) == pytest.approx(1) and weights[2] < min(weights[:2]) / 2
    assert np.mean(answers(fitted, parts(new)) == new) > 0.7  # either half alone: a quarter at most


@pytest.fixture
def named_world():
    """Unit vectors, and names that point roughly at their classes, as an image-text model's do."""
    world = World(20, 1, spread=3.5, width=64)

    def images(y):
        X = vectors(world, y)
        return X / np.linalg.norm(X, axis=1, keepdims=True)

    def text(noise):
        rows = world.centres * (noise < 9) + min(noise, 1) * world.rng.normal(
            size=world.centres.shape
        )
        rows = 0.4 * rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return LabelText("part0", [], rows.astype(np.float32))

    return world, images, text


@pytest.mark.parametrize("shots", [1, 3])
def test_good_names_help_and_codes_do_no_harm(named_world, shots):
    world, images, text = named_world
    y, new = np.arange(20 * shots) % 20, np.arange(2000) % 20
    X, queries = images(y), images(new)
    fits = [Classifier.fit(problem(world, y, [X], text=t)) for t in (None, text(1), text(9))]
    plain, named, coded = (np.mean(answers(fitted, [queries]) == new) for fitted in fits)
    assert named > plain + 0.08 and coded > plain - 0.01
    assert "say nothing" in fits[2].text_notices()[0] and not fits[1].text_notices()


@pytest.mark.parametrize("classes_with_images", [0, 16])
def test_a_class_needs_no_image(named_world, classes_with_images):
    world, images, text = named_world
    y, new = np.repeat(np.arange(classes_with_images), 5), np.arange(400) % 4 + 16
    fitted = Classifier.fit(problem(world, y, [images(y.astype(int))], text=text(0.5)))
    assert np.mean(answers(fitted, [images(new)]) == new) > 0.4


def test_rare_classes_gain_while_the_chances_stay_calibrated():
    world = World(12, 4, spread=1.5)
    sizes = np.array([160, 30, 8, 4] * 3)
    y, new = np.repeat(np.arange(12), sizes), np.repeat(np.arange(12), 20 * sizes)
    base, queries, scores = problem(world, y, [vectors(world, y)]), vectors(world, new), {}
    space = base.learn(base.training.vectors[0])
    for balance in ("none", "auto", "equal"):
        fitted = Classifier.calibrated(replace(base, recipe=Recipe(balance=balance)), space)
        items = Columns.of(new, labels=world.labels[new])
        scores[balance] = fitted.assess(votes := fitted.votes([queries]), items).scores
    macro = [own["macro_accuracy"] for own in scores.values()]
    assert macro[0] <= macro[1] <= macro[2] and macro[0] + 5 < macro[2]
    assert scores["auto"]["accuracy"] > scores["none"]["accuracy"] - 1.5
    np.testing.assert_allclose(votes.probabilities.mean(axis=0), sizes / sizes.sum(), atol=0.025)


@pytest.mark.parametrize(("rare_is_right", "balance"), [(20, 0.5), (10, 0)])
def test_rare_classes_are_favoured_only_where_that_costs_little(rare_is_right, balance):
    """Forty rows lean slightly to the large class."""
    corners = np.eye(2)
    voter = Voter(corners, np.repeat([0, 1], [90, 10]), corners, 1 - corners, 1, "balanced")
    probabilities, y = np.tile([0.55, 0.45], (40, 1)), (np.arange(40) < rare_is_right).astype(int)
    assert favouring_rare_classes(voter, probabilities, probabilities, y).balance == balance


def test_a_misleading_taxonomy_costs_at_most_half_a_point_unless_the_least_cost_is_asked_for(
    tmp_path,
):
    world = World(12, 4, spread=2.2)
    y = np.arange(720) % 12
    # One class stands alone; the others, though unlike, are all but synonyms.
    chain = [f"n{depth},n{depth + 1}" for depth in range(12)]
    rows = [f"{label},n{0 if n % 3 else 12}" for n, label in enumerate(world.labels)]
    (tmp_path / "t.csv").write_text("\n".join(["child,parent", *chain, *rows]))
    base = problem(world, y, [vectors(world, y)], read_taxonomy_source(str(tmp_path / "t.csv")))
    space = base.learn(base.training.vectors[0], kept={"method": "semantic-kernel"})
    plain, default, least = (
        Classifier.calibrated(replace(base, recipe=Recipe(**recipe)), space).expected
        for recipe in ({"measure": "none"}, {}, {"decision": "least-cost"})
    )
    assert default["accuracy"] >= plain["accuracy"] - 0.5 > least["accuracy"] + 1
    assert default["hierarchical_cost"] <= plain["hierarchical_cost"]


def test_auto_takes_a_rival_that_clearly_wins_and_an_update_keeps_it(rng, monkeypatch):
    """Two dimensions hold a chequerboard, which the kernel loses among thirty of noise."""
    X = rng.normal(size=(500, 32)).astype(np.float32) * ([4, 4] + [0.3] * 30)
    y = (X[:, :2] // 3).sum(axis=1).astype(int) % 2
    given = problem(World(2), y, [X.astype(np.float32)])
    fitted = Classifier.fit(given)
    assert (
        fitted.notes.settings["method"] in ("knn", "graded-nca")
        and fitted.expected["accuracy"] > 70
    )
    monkeypatch.setattr(choosing, "CLEAR_WIN", np.inf)
    assert Classifier.fit(given).expected["accuracy"] < 62
    assert fitted.updated(given.training, given.classes, None).method == fitted.method


def test_res_counts_training_images_alone(tmp_path):
    world = World(4)
    classes = Classes.placed(
        world.labels.tolist(), read_taxonomy_source(str(world.taxonomy(tmp_path)))
    )
    found = classes.similarity("res", world.labels[[0, 1, 1, 2, 3, 3, 3, 3]])
    np.testing.assert_allclose(found[0], [np.log(8), np.log(8 / 3), 0, 0])


def test_the_control_without_semantics_does_not_see_the_taxonomy(tmp_path):
    world, y = World(4), np.arange(8) % 4
    tree = read_taxonomy_source(str(world.taxonomy(tmp_path)))
    costs = [problem(world, y, [], tree, method=m, measure="none").cost() for m in ("snca", "nca")]
    assert (costs[0] == 1 - np.eye(4)).all() and costs[1][0, 1] == 0.5
