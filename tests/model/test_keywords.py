"""The keywords that hold, on made-up vectors whose keywords are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import f1_score, precision_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import semetric
from projects import write_csv
from semetric import AutoTagger, InputError, load_model
from semetric.bundle import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")

WORDS = np.array([*"abcdefghij", "whim"])
LOOKS = np.random.default_rng(0).normal(size=(len(WORDS), 20)) * (WORDS != "whim")[:, None]


def drawn(count, seed):
    """Up to nine keywords a row. Each but `whim` adds its own look."""
    rng = np.random.default_rng(seed)
    truth = rng.random((count, len(WORDS))) < rng.uniform(0.05, 0.6, (count, 1))
    truth[np.arange(count), rng.integers(10, size=count)] = True
    truth[:, -1] &= np.arange(count) % 2 == 0
    X = truth @ LOOKS + 1.1 * rng.normal(size=(count, LOOKS.shape[1]))
    ids = [f"{seed}-{n:04d}" for n in range(count)]
    table = pd.DataFrame({"id": ids, "labels": ["|".join(WORDS[row]) for row in truth]})
    return table, {"x": X.astype(np.float32)}, truth


def given(answers):
    return np.array([np.isin(WORDS, answer.keywords) for answer in answers])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    (table, X, _), path = drawn(600, 1), tmp_path_factory.mktemp("keywords") / "m.h5"
    semetric.fit(table, embeddings=X).save(path)
    return load_model(path)


def test_keywords_are_as_many_as_hold_and_beat_five_tags(model):
    table, X, truth = drawn(1000, 2)
    answers, facts = model.predict(embeddings=X), model.info()
    counts = given(answers).sum(axis=1)
    assert counts.min() <= 1 and counts.max() > 5 and {len(a.tags) for a in answers} == {5}
    five = [np.isin(WORDS, answer.tags) for answer in answers]
    f1 = 100 * f1_score(truth, given(answers), average="micro")
    assert f1 > 100 * f1_score(truth, five, average="micro") + 8
    assert model.evaluate(table, embeddings=X)["micro_f1"] == pytest.approx(f1)
    assert facts["expected_micro_f1_low"] - 1 < f1 < facts["expected_micro_f1_high"] + 1
    assert all(a.keyword_confidences == tuple(sorted(a.keyword_confidences))[::-1] for a in answers)


def test_chances_come_true_as_often_as_they_say(model):
    _, X, truth = drawn(2000, 3)
    probabilities = model.predict_proba(embeddings=X)[WORDS].to_numpy()
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        inside = (probabilities >= low) & (probabilities <= low + 0.2)
        assert truth[inside].mean() == pytest.approx(probabilities[inside].mean(), abs=0.06)


def test_a_precision_that_is_asked_for_is_met_and_not_far_passed(model):
    _, X, truth = drawn(2000, 4)
    # At 60 and 80 the floor under the threshold decides, which admits no unlikely keyword.
    for wanted, slack in ((60, 20), (80, 10), (90, 6), (97, 3)):
        answers = model.predict(embeddings=X, precision=wanted)
        assert 0 <= 100 * precision_score(truth, given(answers), average="micro") - wanted < slack


def test_a_high_precision_is_not_spent_on_unlikely_keywords():
    truth = np.eye(4, dtype=bool)[np.arange(800) % 4]
    X = 20 * truth + np.random.default_rng(0).normal(size=truth.shape)
    table = pd.DataFrame({"id": range(800), "labels": list("abcd") * 200})
    easy = semetric.fit(table, embeddings={"x": X})
    between = np.random.default_rng(1).dirichlet(np.ones(4), 50) * 20
    usual, asked = (easy.predict(embeddings={"x": between}, precision=p) for p in (None, 97))
    assert min(min(a.keyword_confidences, default=1) for a in asked) > 0.45
    assert any(a.keywords for a in usual) and any(a.keywords for a in asked)


@pytest.mark.parametrize(("precision", "words"), [(100, "vouch for .* at most"), (0.9, "percent")])
def test_a_precision_that_cannot_be_given_is_refused(model, precision, words):
    with pytest.raises(InputError, match=words):
        model.predict(embeddings=drawn(2, 5)[1], precision=precision)


@pytest.mark.parametrize("kind", ["tagger", "classifier"])
def test_a_model_without_precisions_says_so(kind):
    model = load_model(ROOT / f"tests/data/format-2/{kind}.h5")
    with pytest.raises(InputError, match="Make it again"):
        model.predict(next(ROOT.glob("data/clipart/images/fish/*")), precision=90)


def test_the_keyword_that_cannot_be_learned_is_named(model):
    table, X, truth = drawn(500, 6)
    assert model.info()["weak_keywords"] == ["whim"]
    rows = model.evaluate(table, embeddings=X, by="label").set_index("label").loc[WORDS]
    predicted = given(model.predict(embeddings=X))
    np.testing.assert_array_equal(rows["images"], truth.sum(axis=0))
    np.testing.assert_array_equal(rows["keyword_predicted"], predicted.sum(axis=0))
    np.testing.assert_allclose(rows["keyword_f1"], 100 * f1_score(truth, predicted, average=None))


def test_a_sure_parent_stands_in_for_children_that_cannot_be_told_apart(tmp_path, rng):
    gulls = [f"gull{n}" for n in range(5)]
    edges = [*((name, "gull") for name in gulls), ("gull", "bird"), ("crow", "bird")]
    edges += [("bird", "all"), ("oak", "tree"), ("tree", "all")]
    write_csv(tmp_path / "tree.csv", [["child", "parent"], *edges])
    names, kinds = np.array([*gulls, "crow", "oak", "tree"]), np.array([0, 0, 0, 0, 0, 1, 2, 3])
    y = np.concatenate([np.arange(150) % 5, 5 + np.arange(300) % 3])
    X = (4 * np.eye(4)[kinds[y]] + rng.normal(size=(450, 4)) / 2).astype(np.float32)
    table = pd.DataFrame({"id": [f"i{n:03d}" for n in range(450)], "labels": names[y]})
    model = semetric.fit(table, embeddings={"x": X}, taxonomy=tmp_path / "tree.csv")

    gull, crow, oak, _ = model.predict(embeddings={"x": 4 * np.eye(4, dtype=np.float32)})
    assert gull.keywords == ("gull",) and gull.keyword_confidences[0] > 0.9
    assert crow.keywords == ("crow",) and {*oak.keywords} == {"oak", "tree"}
    probabilities = model.predict_proba(embeddings={"x": rng.uniform(-1, 5, (500, 4))})
    assert (probabilities["tree"] >= probabilities["oak"]).all() and (
        probabilities["oak"] > 0.5
    ).any()


def test_the_estimator_works_in_scikit_learns_pipelines():
    _, X, truth = drawn(300, 7)
    pipeline = make_pipeline(StandardScaler(), AutoTagger(random_state=0))
    assert cross_val_score(pipeline, X["x"], truth, cv=2, scoring="f1_micro").min() > 0.72


def test_the_estimator_takes_sparse_labels_unused_columns_and_a_precision():
    (_, X, truth), (_, new, new_truth) = drawn(300, 8), drawn(500, 9)
    y = np.pad(truth.astype(int), ((0, 0), (1, 0)))
    plain = AutoTagger(random_state=0).fit(X["x"], y)
    strict = clone(plain).set_params(precision=93).fit(X["x"], sparse.csr_array(y))
    probabilities, answers = plain.predict_proba(new["x"]), strict.predict(new["x"])
    np.testing.assert_array_equal(probabilities, strict.predict_proba(new["x"]))
    assert not probabilities[:, 0].any() and strict.threshold_ > plain.threshold_
    assert precision_score(new_truth, answers[:, 1:], average="micro") > 0.93


@pytest.mark.parametrize("y", [[0, 1, 0, 1], [[0, 2], [1, 0], [0, 1], [1, 1]]])
def test_the_estimator_names_the_form_that_its_labels_need(y):
    with pytest.raises(ValueError, match="MultiLabelBinarizer"):
        AutoTagger().fit(np.eye(4), y)
