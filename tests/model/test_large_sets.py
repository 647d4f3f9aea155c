"""The ways of a large training set, on a small one: every limit is lowered until it applies."""

import numpy as np
import pytest

import semetric
from made_up import World
from semetric import AutoClassifier, InputError, InputWarning, load_model

LIMITS = {
    "classification.auto.MOST_COMPARED_ROWS": 300,
    "classification.kernel.MOST_VALIDATION_ROWS": 200,
    "learners.embedding.MOST_COPIED_ROWS": 400,
    "learners.preparation.MOST_MEASURED_ROWS": 400,
    "learners.ridge.MOST_PRECISE_ROWS": 400,
    "learners.training.MOST_AUTO_ROWS": 400,
    "tasks.auditing.MOST_JUDGES": 400,
    "tasks.auditing.MOST_SEARCHES": 100,
    "tasks.auditing.MOST_VALIDATION_ROWS": 200,
    "neighbours.CELL_ROWS": 100,
    "neighbours.MOST_UNTILED_ROWS": 400,
    "splits.MOST_VALIDATION_ROWS": 200,
}
WRONG, COPY, STRANGER = np.arange(100, 130), 1, 2


@pytest.fixture(scope="module")
def world():
    return World(spread=0.7)


@pytest.fixture(scope="module")
def rows(world):
    table, X = world.each(150)
    table.loc[WRONG, "label"] = world.labels[(WRONG + 4) % 8]
    X["x"][COPY], X["x"][STRANGER] = X["x"][0] + 1e-3, 15
    return table, X


@pytest.fixture(scope="module")
def plain(rows):
    return semetric.fit(rows[0], embeddings=rows[1], taxonomy="flat")


@pytest.fixture(scope="module")
def large(rows, plain, tmp_path_factory):
    """The limits stay low for the tests that follow, so `plain` is fitted first."""
    with pytest.MonkeyPatch.context() as patch:
        for name, limit in LIMITS.items():
            patch.setattr(f"semetric.{name}", limit)
        path = tmp_path_factory.mktemp("large") / "model.h5"
        semetric.fit(rows[0], embeddings=rows[1], taxonomy="flat").save(path)
        yield load_model(path)


def test_a_few_rows_calibrate_what_all_have_taught(world, plain, large):
    assert len(large.classifier.voter.reference) < 220
    table, X = world.each(300)
    expected, scores = (model.evaluate(table, embeddings=X) for model in (plain, large))
    assert scores["accuracy"] > expected["accuracy"] - 1.5 and scores["calibration_error"] < 6
    assert np.mean([answer.unknown for answer in large.predict(embeddings=X)]) < 0.1


def test_a_large_model_can_be_updated(world, large):
    (table, X), (test, test_X) = world.each(5), world.each(100)
    updated = large.update(table, embeddings=X)
    before, after = (m.evaluate(test, embeddings=test_X)["accuracy"] for m in (large, updated))
    assert len(updated.classifier.training) == 1240 and after > before - 2


def test_the_audit_says_that_it_samples_and_finds_what_was_planted(rows, large):
    with pytest.warns(InputWarning, match="lists all 1,200 images.*a sample of about 400"):
        reasons = large.audit().set_index("id")["reason"][rows[0]["id"]].to_numpy()
    assert np.mean(reasons[WRONG] == "likely wrong label") > 0.8
    assert np.mean(reasons != "") < 0.06
    assert reasons[0] == reasons[COPY] == "copies with different labels"
    assert reasons[STRANGER] != ""


def test_the_estimators_neighbours_are_among_all_training_rows(rows, large):
    X, y = rows[1]["x"], rows[0]["label"]
    fitted = AutoClassifier(random_state=0).fit(X, y)
    assert fitted.kneighbors(X[-50:])[:, 0].tolist() == list(range(1150, 1200))


def test_stored_meanings_are_searched_by_inner_product(world, large, rng, monkeypatch):
    monkeypatch.setattr("semetric.tasks.searching.BLOCK_BYTES", 2000)
    stored, queries = rng.normal(size=(500, 8)).astype(np.float32), world.each(1)[1]
    expected = np.argsort(-large.embed(embeddings=queries) @ stored.T)[:, :3]
    assert large.search(queries, stored, 3)["id"].tolist() == list(map(str, expected.ravel()))
    stored[321, 2] = np.nan
    with pytest.raises(InputError, match="the collection"):
        large.search(queries, stored)
