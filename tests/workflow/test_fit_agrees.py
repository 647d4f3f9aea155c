"""`fit` and the workflow make the same model from the same table, and say the same of it."""

import numpy as np
import pandas as pd
import pytest

import semetric
from projects import Project
from semetric.classification.recipe import Recipe
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.stages.results.look_alike_notices import look_alike_notices

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

LAYOUT = {"columns": {"label": "type"}, "ranks": ["family"]}


def shop(shots):
    """Four products in twelve scenes each. The test images are 60 scenes of their own."""
    rng = np.random.default_rng(0)
    scenes = np.concatenate([np.arange(48).repeat(shots), np.arange(48, 108)])
    y, vectors = scenes % 4, {}
    for name in ("x", "z"):
        centres = 1.2 * np.eye(4, 10)[np.arange(108) % 4] + rng.normal(size=(108, 10))
        vectors[name] = (centres[scenes] + 0.05 * rng.normal(size=(len(y), 10))).astype(np.float32)
    table = {
        "id": [f"{n:03d}" for n in range(len(y))],
        "type": [f"product {n}" for n in y],
        "family": [f"family {n // 2}" for n in y],
        "labels": [f"kind {n}|side {n % 2}" for n in y],
        "split": np.where(scenes < 48, "train", "test"),
    }
    return pd.DataFrame(table), vectors


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder, (table, vectors) = tmp_path_factory.mktemp("agreement"), shop(shots=4)
    table.to_csv(folder / "items.csv", index=False)
    for name, rows in vectors.items():
        pd.DataFrame(rows, pd.Index(table["id"], name="id")).to_csv(folder / f"{name}.csv")
    dataset = {"manifest": "items.csv", "embeddings": {"x": "x.csv", "z": "z.csv"}, **LAYOUT}
    grid = {"features": "x+z", "methods": "auto", "seeds": 0}
    config = {"datasets": {"d": dataset}, "classification": grid, "annotation": dict(grid)}
    output = Project(folder, config).run("results/models/d.h5").output
    semetric.fit(table, embeddings=vectors, **LAYOUT).save(folder / "fitted.h5")
    models = (semetric.load_model(folder / name) for name in ("fitted.h5", "results/models/d.h5"))
    return *models, output


def test_the_probabilities_are_the_same(both):
    fitted, run, _ = both
    queries = [rows[-60:] for rows in shop(shots=4)[1].values()]
    for part in ("classifier", "tagger"):
        found = [getattr(model, part).probabilities(queries) for model in (fitted, run)]
        assert found[0].std() > 0.1
        np.testing.assert_allclose(*found, atol=1e-4)


def test_the_promises_are_the_same(both):
    fitted, run, _ = both
    for ours, theirs in zip(fitted.parts, run.parts, strict=True):
        assert theirs.expected == pytest.approx(ours.expected, abs=1e-3)
    assert run.info()["left_out_images"] == 48 * 4
    assert run.info()["expected_accuracy"] > run.info()["expected_accuracy_apart"] + 10


def test_the_model_has_the_tables_ranks_and_remembers_its_columns(both):
    fitted, run, _ = both
    assert run.classifier.lineage(3)[0] == fitted.classifier.lineage(3)[0]
    assert "family 1" in run.classifier.lineage(3)[0]
    assert (run.history.columns, run.history.ranks) == tuple(LAYOUT.values())


def test_the_run_warns_of_look_alikes_and_gives_both_figures(both):
    fitted, _, output = both
    assert "the training images have look-alikes" in output
    assert f"expect {fitted.info()['expected_accuracy_apart']:.1f}%" in output


@pytest.mark.parametrize("shots", [1, 4])
def test_a_probe_is_warned_of_look_alikes_where_there_are_some(shots):
    table, vectors = shop(shots)
    table = table.drop(columns="labels")
    auto = semetric.fit(table, embeddings=vectors, **LAYOUT).classifier
    recipe = Recipe(method="probe", measure="none", decision="softmax")
    probe = Classifier.fit(ClassificationProblem(auto.training, auto.classes, recipe))
    notices = look_alike_notices(Parts(probe, None), is_drawn=True)
    assert ["drawn test split" in notice for notice in notices] == [True] * (shots > 1)
