"""Lineages, restricted answers, novelty, search and the audit, on made-up vectors."""

import numpy as np
import pandas as pd
import pytest

import semetric
from made_up import World
from projects import write_csv
from semetric import InputError, load_model
from semetric.classification.recipe import Recipe
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.tasks.model import Model

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")


@pytest.fixture(scope="module")
def world():
    return World()


@pytest.fixture(scope="module")
def model(world, tmp_path_factory):
    folder, (table, X) = tmp_path_factory.mktemp("vectors"), world.each(50)
    semetric.fit(table, embeddings=X, taxonomy=world.taxonomy(folder)).save(folder / "m.h5")
    return load_model(folder / "m.h5")


def test_the_expected_accuracy_holds_on_new_rows(world, model):
    table, X = world.each(300)
    facts, scores = model.info(), model.evaluate(table, embeddings=X)
    assert facts["expected_accuracy_low"] < scores["accuracy"] < facts["expected_accuracy_high"]
    assert scores["calibration_error"] < 4 and scores["seen_images"] == 0


def test_the_order_of_a_tables_rows_does_not_matter(world):
    table, X = world.each(10)
    order = world.rng.permutation(len(table))
    fits = [
        semetric.fit(table.iloc[rows], embeddings={"x": X["x"][rows]}, taxonomy="flat")
        for rows in (np.sort(order), order)
    ]
    assert fits[0].predict(embeddings=X) == fits[1].predict(embeddings=X)


def test_an_update_with_vectors_is_as_good_as_a_fit_on_everything(world):
    (table, X), (test, test_X) = world.each(30), world.each(200)
    early = (table["label"] < "c06").to_numpy()
    first = table[early].assign(label=lambda rows: rows["label"].mask(rows.index < 12, "c00"))
    model = semetric.fit(first, embeddings={"x": X["x"][early]}, taxonomy="flat")
    model = model.update(table[~early], embeddings={"x": X["x"][~early]}).update(table[:12])
    whole = semetric.fit(table, embeddings=X, taxonomy="flat")
    scores = [m.evaluate(test, embeddings=test_X)["accuracy"] for m in (model, whole)]
    assert scores[0] == pytest.approx(scores[1], abs=1.5)
    np.testing.assert_array_equal(model.classifier.training.vectors[0], X["x"])
    with pytest.raises(InputError, match="imported vectors"):
        model.update(test)


def test_a_lineage_sums_the_classes_below_and_an_inner_class_differs_from_its_branch(
    world, tmp_path
):
    write_csv(
        tmp_path / "t.csv", [["child", "parent"], ["c01", "c00"], ["c00", "top"], ["c02", "top"]]
    )
    table, X = world.draw(np.arange(90) % 3)
    model = semetric.fit(table, embeddings=X, taxonomy=tmp_path / "t.csv")
    _, X = world.draw([0] * 30)
    pairs = zip(
        model.predict(embeddings=X), model.predict_proba(embeddings=X).itertuples(), strict=True
    )
    inner = [(answer, p) for answer, p in pairs if answer.label == "c00"]
    assert len(inner) > 15
    for answer, p in inner:
        assert answer.lineage == ("top", "c00") and answer.confidence == pytest.approx(p.c00)
        assert answer.lineage_confidences == pytest.approx((1, p.c00 + p.c01))


def test_only_renormalises_the_chances(world, model):
    _, X = world.each(5)
    probabilities = model.predict_proba(embeddings=X)[["c00", "c01", "c05"]]
    answers = model.predict(embeddings=X, only=["family0", "c05"])
    for answer, (_, row) in zip(answers, probabilities.iterrows(), strict=True):
        assert answer.confidence == pytest.approx(row[answer.label] / row.sum())
    assert [a.novelty for a in answers] == [a.novelty for a in model.predict(embeddings=X)]
    with pytest.raises(InputError, match="no class or concept 'c99'"):
        model.predict(embeddings=X, only="c99")


def test_about_one_known_row_in_twenty_is_unknown_and_every_alien_one(world, model):
    known = model.predict(embeddings=world.each(250)[1])
    assert 0.025 < np.mean([answer.unknown for answer in known]) < 0.075
    aliens = model.predict(embeddings={"x": 4 * world.rng.normal(size=(200, 12))})
    assert np.mean([answer.unknown for answer in aliens]) > 0.98


def test_novelty_leaves_groups_out_whole(world):
    """Near-copies would otherwise make every new row look strange."""
    table, X = world.each(25)
    copies = pd.concat([table.assign(group=table["id"], id=table["id"] + str(n)) for n in range(3)])
    jittered = np.tile(X["x"], (3, 1)) + world.rng.normal(0, 0.02, (600, 12))
    model = semetric.fit(copies, embeddings={"x": jittered}, taxonomy="flat")
    assert np.mean([a.unknown for a in model.predict(embeddings=world.each(100)[1])]) < 0.1


def test_embeddings_multiply_to_the_expected_similarity(world, model):
    _, X = world.each(3)
    probabilities, vectors = model.predict_proba(embeddings=X).to_numpy(), model.embed(embeddings=X)
    lcs = np.kron(np.eye(4), [[1, 0.5], [0.5, 1]])
    np.testing.assert_allclose(
        vectors @ vectors.T, probabilities @ lcs @ probabilities.T, atol=1e-5
    )


def test_search_by_meaning_by_look_and_by_concept(world, model):
    (table, X), query = world.each(20), {"x": world.centres[[2]]}
    vectors = model.embed(embeddings=X)
    scores = vectors @ model.embed(embeddings=query)[0]
    found = model.search(query, table, top=40, embeddings=X)
    np.testing.assert_allclose(found["score"], np.sort(scores)[::-1][:40], atol=1e-4)
    truth = table.set_index("id")["label"]
    assert truth[found["id"]].isin(["c02", "c03"]).mean() > 0.9
    np.testing.assert_allclose(
        model.search(query, vectors, top=40)["score"], found["score"], atol=1e-4
    )

    nearest = np.argsort(((X["x"] - query["x"]) ** 2).sum(axis=1))[:5]
    found = model.search(query, table, 5, by="look", embeddings=X)
    assert found["id"].tolist() == table["id"][nearest].tolist()

    found = model.search(["family3", table["id"][0]], table, 10, embeddings=X)
    assert truth[found["id"][:10]].isin(["c06", "c07"]).all()
    assert found["query"].unique().tolist() == ["family3", table["id"][0]]
    assert set(model.search("family1", top=100)["label"]) == {"c02", "c03"}
    with pytest.raises(InputError, match="phrase needs an image-text model"):
        model.search("a red car")


@pytest.mark.parametrize("method", ["auto", "probe"])
@pytest.mark.parametrize("share", [0, 0.1])
def test_the_audit_flags_about_as_many_as_are_wrong(share, method, tmp_path):
    world = World(spread=0.9, seed=1)
    table, X = world.each(50)
    wrong = world.rng.random(len(table)) < share
    shifted = (np.searchsorted(world.labels, table["label"]) + world.rng.integers(1, 8, 400)) % 8
    noisy = table.assign(label=np.where(wrong, world.labels[shifted], table["label"]))
    fitted = semetric.fit(noisy, embeddings=X, taxonomy=world.taxonomy(tmp_path)).classifier
    if method == "probe":
        recipe = Recipe("probe", "none", decision="softmax")
        fitted = Classifier.fit(ClassificationProblem(fitted.training, fitted.classes, recipe))
    audit = Model(fitted, None).audit()
    assert list(audit)[:6] == ["id", "label", "suggested", "suspicion", "flagged", "reason"]
    assert len(audit) == 400 and audit["suspicion"].is_monotonic_decreasing
    assert audit["flagged"].sum() == pytest.approx(wrong.sum(), abs=12)
    caught = audit[audit["flagged"] & audit["id"].isin(table["id"][wrong])]
    assert len(caught) >= 0.7 * wrong.sum()
    assert (
        caught["suggested"].to_numpy() == table.set_index("id")["label"][caught["id"]]
    ).sum() >= 0.8 * len(caught)


def test_the_audit_flags_a_class_that_is_often_given_one_other_name():
    world = World(spread=0.5)
    table, X = world.each(50)
    wrong = table[table["label"] == "c00"].index[:15]
    table.loc[wrong, "label"] = "c05"
    audit = semetric.fit(table, embeddings=X, taxonomy="flat").audit().query("flagged")
    caught = audit[audit["id"].isin(table["id"][wrong])]
    assert len(caught) >= 10 and len(audit) <= 20 and set(caught["suggested"]) == {"c00"}


def test_the_audit_tells_its_reasons_apart(world):
    table, X = world.each(20)
    X["x"][1], X["x"][2] = X["x"][0], 9
    reasons = semetric.fit(table, embeddings=X, taxonomy="flat").audit().set_index("id")["reason"]
    assert reasons[table["id"][:2]].tolist() == ["copies with different labels"] * 2
    assert reasons[table["id"][2]] == "unlike everything else"


def test_a_tagger_searches_audits_and_follows_its_taxonomy(tmp_path):
    world = World(spread=0.5)
    table, X = world.each(20)
    tags = table["label"].mask(table.index == 0, "c07").mask(table.index == 1, "family0")
    table = pd.DataFrame({"id": table["id"], "labels": tags})
    model = semetric.fit(table, embeddings=X, taxonomy=world.taxonomy(tmp_path))
    (answer,) = model.predict(embeddings={"x": world.centres[[1]]})
    assert set(answer.tags[:2]) == {"c01", "family0"} and not answer.unknown
    assert model.predict(embeddings={"x": np.full((1, 12), 9)})[0].unknown
    assert set(model.search("family2", top=40)["label"]) == {"c04", "c05"}
    audit = model.audit()
    assert audit.loc[0, ["id", "suggested", "flagged"]].tolist() == [
        table["id"][0],
        "c00|family0",
        True,
    ]
    assert audit["flagged"].sum() < 4

    write_csv(tmp_path / "cycle.csv", [["child", "parent"], ["c01", "a"], ["a", "b"], ["b", "a"]])
    with pytest.raises(InputError, match="cycle"):
        semetric.fit(table, embeddings=X, taxonomy=tmp_path / "cycle.csv")
