"""Counting a batch, and answering by its mix."""

import numpy as np
import pandas as pd
import pytest

import semetric
from made_up import World
from semetric import InputError, InputWarning
from semetric.classification.mix import Mix
from semetric.evaluation.counts import checked_counts, sampled_accuracy

LOPSIDED = np.repeat(np.arange(8), [500, 0, 0, 250, 40, 0, 10, 0])


@pytest.fixture(scope="module")
def world():
    return World(spread=1.7)


@pytest.fixture(scope="module")
def model(world, tmp_path_factory):
    table, X = world.each(80)
    return semetric.fit(table, embeddings=X, taxonomy=world.taxonomy(tmp_path_factory.mktemp("t")))


@pytest.fixture(scope="module")
def batch(world):
    return world.draw(np.random.default_rng(0).permutation(LOPSIDED))


def true_counts(table, labels):
    return table["label"].value_counts().reindex(labels, fill_value=0)


def accuracy(answers, table):
    return 100 * np.mean([answer.label for answer in answers] == table["label"])


def exact_probabilities(y, rng, apart=1.5):
    """Bayes' rule for three equally common normal classes."""
    logits = apart * (apart * np.eye(3)[y] + rng.normal(size=(len(y), 3)))
    return np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)


def test_the_mix_is_near_the_likeliest_one(rng):
    from scipy.optimize import minimize
    from scipy.special import softmax

    probabilities = exact_probabilities(rng.choice(3, 3000, p=[0.7, 0.25, 0.05]), rng)
    best = minimize(lambda logits: -np.log(probabilities @ softmax(logits)).sum(), np.zeros(3)).x
    mix = Mix.of(probabilities, np.full(3, 1 / 3))
    assert mix(probabilities).mean(axis=0) == pytest.approx(softmax(best), abs=0.005)


def test_the_covariance_matches_the_scatter_of_simulated_batches(rng):
    errors = []
    for _ in range(100):
        y = rng.choice(3, 300, p=[0.6, 0.25, 0.15])
        mix = Mix.of(probabilities := exact_probabilities(y, rng), np.full(3, 1 / 3))
        shares = mix(probabilities)
        deviations = mix.covariance(shares, np.zeros(3)).diagonal() ** 0.5
        errors.append((shares.sum(axis=0) - np.bincount(y)) / deviations)
    assert 0.8 < np.sqrt(np.mean(np.square(errors))) < 1.2


def test_counts_beat_counted_labels_on_a_lopsided_batch(model, batch):
    table, X = batch
    counts, truth = model.count(embeddings=X), true_counts(table, model.classes)
    answers = pd.DataFrame({"label": [answer.label for answer in model.predict(embeddings=X)]})
    assert list(counts.columns) == ["count", "low", "high"] and list(counts.index) == model.classes
    assert counts["count"].sum() == pytest.approx(len(table), abs=0.2)
    error = (counts["count"] - truth).abs().sum()
    assert error < (true_counts(answers, model.classes) - truth).abs().sum() / 2
    assert truth.between(counts["low"], counts["high"]).sum() >= 7


def test_a_concepts_count_sums_its_classes(model, batch):
    classes, concepts = (model.count(embeddings=batch[1], by=by) for by in ("label", "concept"))
    assert concepts.at["family1", "count"] == pytest.approx(classes["count"][["c02", "c03"]].sum())
    widths = [table["high"] - table["low"] for table in (concepts, classes)]
    assert widths[0]["family1"] < widths[1][["c02", "c03"]].sum() and widths[0].min() == 0


def test_the_batchs_mix_gains_where_it_is_lopsided_and_costs_little_elsewhere(world, model, batch):
    for (table, X), least_gain in ((batch, 8), (world.each(250), -1), (world.each(5), -3)):
        own, usual = (model.predict(embeddings=X, mix=mix) for mix in ("batch", "training"))
        assert accuracy(own, table) - accuracy(usual, table) >= least_gain


def test_an_image_cannot_vouch_for_itself(model, batch):
    one = {"x": batch[1]["x"][:1]}
    (own,), (usual,) = (model.predict(embeddings=one, mix=mix) for mix in ("batch", "training"))
    assert own.confidence == pytest.approx(usual.confidence, abs=0.02)


def test_only_holds_under_the_batchs_mix(model, batch):
    answers = model.predict(embeddings=batch[1], mix="batch", only="family2")
    assert {answer.label for answer in answers} <= {"c04", "c05"}


def test_checked_intervals_hold_however_wrong_the_model_is(rng):
    y = rng.choice(4, 2000, p=[0.5, 0.3, 0.15, 0.05])
    sure_but_wrong = np.eye(4)[np.where(rng.random(2000) < 0.15, 0, y)]
    covered = []
    for _ in range(300):
        rows = rng.permutation(2000)[:200]
        truth = np.eye(4, dtype=bool)[y[rows]]
        _, low, high = checked_counts(sure_but_wrong, np.zeros((4, 4)), np.eye(4), rows, truth)
        covered.append((low <= np.bincount(y)) & (np.bincount(y) <= high))
    assert np.mean(covered, axis=0).min() > 0.92 and np.mean(covered) < 0.995


def test_a_sample_finds_a_new_class_and_the_batchs_accuracy(model, batch):
    table, X = batch
    table = table.assign(label=table["label"].mask(table["label"] == "c03", "newt"))
    counts = model.count(table[["id"]], embeddings=X, checked=table[:200])
    assert counts.at["newt", "low"] <= 250 <= counts.at["newt", "high"] < 330
    assert counts.at["c03", "count"] < 30 and counts["count"].sum() == pytest.approx(800)
    real = accuracy(model.predict(embeddings=X), table)
    assert counts.attrs["accuracy_low"] < real < counts.attrs["accuracy_high"] < real + 12


def test_a_batch_that_is_checked_whole_is_counted_exactly(model, batch):
    table, X = batch
    counts = model.count(table, embeddings=X, checked=table)
    assert counts.eq(true_counts(table, model.classes), axis=0).all(axis=None)
    assert sampled_accuracy(np.arange(10) < 7, 10) == pytest.approx((70, 70, 70), abs=0.01)


def test_dropped_images_are_of_no_class(model, batch):
    table, X = batch
    checked = table[:200].assign(remove=np.arange(200) < 50)
    assert model.count(table, embeddings=X, checked=checked)["count"].sum() == pytest.approx(600)


def test_a_sample_that_is_not_random_is_named(model, batch):
    table, X = batch
    doubtful = np.argsort([answer.confidence for answer in model.predict(embeddings=X)])[:100]
    with pytest.warns(InputWarning, match="not look like a random sample"):
        model.count(table, embeddings=X, checked=table.iloc[doubtful])
    with pytest.warns(InputWarning, match="labels for 100 of 200"):
        model.count(table, embeddings=X, checked=table[:100].assign(semetric_sample=200))
    with pytest.raises(InputError, match="without --sample"):
        model.count(table, embeddings=X, checked=table[:100].assign(semetric_review=1))
    with pytest.raises(InputError, match="not in the batch: 'elsewhere'"):
        model.count(table, embeddings=X, checked=table[:1].assign(id="elsewhere"))
