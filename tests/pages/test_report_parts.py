import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from semetric.classification.recipe import Recipe
from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.source import TaxonomySource
from semetric.descriptors.describer import Descriptor
from semetric.evaluation.annotation import Tagged
from semetric.evaluation.confusions import misleading_looks
from semetric.evaluation.frequency_bands import recall_by_frequency
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.pages.pictures import Album
from semetric.pages.report.charts import Line, lines
from semetric.pages.report.colours import Families, Key
from semetric.pages.report.gallery import rows_to_hold
from semetric.pages.report.svg import Figure, fitted, fitted_apart
from semetric.tasks.evidence import Ground, class_grounds
from semetric.taxonomy.graph import Taxonomy


def texts(values):
    return np.array(list(map(str, values)), object)


@pytest.mark.parametrize("method", ["knn", "auto"])
def test_grounds_are_the_nearest_images_of_each_class(rng, method):
    y = np.arange(90) % 3
    X = (rng.normal(size=(90, 5)) + np.eye(5)[y]).astype(np.float32)
    items, validation = Columns.of(texts(range(80)), labels=texts(y[:80])), np.arange(80) >= 60
    training = TrainingSet(items, validation, [Descriptor("x", imported=True)], [X[:80]])
    recipe = Recipe(method, k=7, decision="majority") if method == "knn" else Recipe()
    classes = Classes.placed("012", TaxonomySource("flat"))
    model = Classifier.fit(ClassificationProblem(training, classes, recipe))
    asked = [[Ground(0), Ground(1), Ground(2)]] * 10
    found = class_grounds(model, [X[80:]], np.arange(80, 90), asked, unseen=True)

    places = model.place([X]) if model.voter.searches else training.look([X])
    for query, probabilities, grounds in zip(
        places[80:], model.probabilities([X[80:]]), found, strict=True
    ):
        order = np.argsort(((places[:80] - query) ** 2).sum(axis=1))
        for label, ground in enumerate(grounds):
            assert ground.examples == order[y[order] == label][:3].tolist()
            assert ground.probability == pytest.approx(probabilities[label])
            if method == "knn":
                assert ground.votes == sum(y[order[:7]] == label)


def test_recall_is_averaged_over_keywords_of_like_frequency():
    truth = np.array([[1, 1, 1, 1, 0], [1, 0, 1, 1, 0]], bool)
    tags = {"batch": np.array([[0, 1], [2, 4]])}
    found = Tagged(None, None, texts("abcde"), np.array([2, 4, 50, 0, 7]), truth, tags, None, None)
    assert recall_by_frequency(found, "batch").to_dict("list") == {
        "images": [3, 50],
        "recall": [75, 50],
        "keywords": [2, 1],
    }


def test_misleading_looks_are_shown_only_where_there_are_any():
    truth = np.array([0, 0, 1, 1])
    assert misleading_looks(np.array([[0.0], [5], [5.5], [6]]), truth) == [1, 0, 2]
    assert misleading_looks(np.array([[0.0], [1], [5], [6]]), truth) == []


def test_a_page_that_holds_a_part_of_the_images_has_the_worst(rng):
    badness = rng.random(500)
    rows = rows_to_hold(texts(range(500)), badness, np.arange(500), 40)
    assert len({*rows}) == 40 and {*np.argsort(-badness)[:12]} <= {*rows}


def test_pictures_stay_within_their_room_and_the_urgent_come_first(rng, tmp_path):
    paths = [tmp_path / f"{n}.png" for n in range(12)]
    for path in paths[1:]:
        Image.fromarray(rng.integers(0, 255, (64, 64, 3), np.uint8)).save(path)
    album, items = Album(), Columns.of(texts(range(12)), paths=texts(paths))
    for row in range(12):
        album.add(items, row, urgency=-row)
    assert sorted(album.pictures(1e6)) == list(range(1, 12))
    some = album.pictures(12_000)
    assert 1 < len(some) < 11 and list(some) == list(range(11, 11 - len(some), -1))
    assert len(json.dumps(some, separators=(",", ":"))) <= 12_001


@pytest.mark.parametrize("steps", ["any", "whole", "log"])
@pytest.mark.parametrize("x", [[1], [3, 3], [2, 40, 4999]])
def test_a_chart_keeps_its_dots_in_order_and_in_view(steps, x):
    key = Key("<a> & \0", "red")
    panel = lines("t", "x", [Line.through(key, list(zip(x, x, strict=True)))], steps)
    drawn = ElementTree.fromstring(Figure("t", "c", [panel], [key]).file())
    paths = drawn.findall(".//{*}g/{*}path")
    dots = np.array([dot.get("d")[1:].partition("m")[0].split() for dot in paths], float)
    assert len(dots) == len(x)
    assert (dots > 0).all() and (dots < [panel.width, panel.height]).all()
    assert np.sign(np.diff(dots, axis=0)).tolist() == [[s, -s] for s in np.sign(np.diff(x))]


def test_a_name_is_cut_by_the_width_of_its_letters():
    assert fitted("little fritillaria", 100) == "little fritillaria"
    assert fitted("mmmmmmmmmmmmwwwwww", 100) == "mmmm…www"


def test_names_are_not_cut_where_they_differ():
    names = ["Bravo-Apple-Juice", "Bravo-Orange-Juice", "Golden-Delicious", "Lime"]
    apple, orange, *others = fitted_apart(names, 99)
    assert "Apple" in apple and "Orange" in orange and others == ["Golden…icious", "Lime"]


def test_a_branch_with_more_children_than_colours_is_still_split():
    labels = [f"class {n}" for n in range(61)]
    pairs = [(labels[60], "all"), ("most", "all"), *((f"kind {n}", "most") for n in range(20))]
    pairs += [(label, f"kind {n // 3}") for n, label in enumerate(labels[:60])]
    families = Families(labels, Taxonomy.from_pairs(pairs, labels))
    assert sorted(size for _, size in families.spans) == [1] + [3] * 20
    assert len({key.colour for key in families.legend}) == len(families.legend)
