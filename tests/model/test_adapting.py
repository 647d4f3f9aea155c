"""Adapting a tiny DINOv2 with random weights, on pictures whose classes it hardly tells apart."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from semetric.descriptors.networks import has_deep

if not has_deep():
    pytest.skip("needs the extra [deep]: make deep", allow_module_level=True)

import torch

from semetric import InputError, fit, load_model
from semetric.describing import adapting as describing
from semetric.descriptors.dinov2 import adapting
from semetric.descriptors.dinov2.losses import SHARPNESS, SemanticNca
from semetric.model.adapting import adapt
from tiny_networks import VIT, saved

pytestmark = pytest.mark.filterwarnings("ignore::semetric.InputWarning")
SIZE = 16


@pytest.fixture(autouse=True)
def small_steps(monkeypatch):
    """A random network needs more and longer steps. At a rate of 0.02, rounding decides."""
    monkeypatch.setattr(adapting, "Schedule", partial(adapting.Schedule, rate=0.007))
    monkeypatch.setattr(describing, "FEWEST_PER_EPOCH", 1280)
    monkeypatch.setattr(adapting, "PICTURES_AT_ONCE", 32)
    monkeypatch.setattr(adapting, "HEAD_STEPS", 30)


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    saved(folder := tmp_path_factory.mktemp("net"), "Dinov2Model", VIT)
    tree = "child,parent\nr,light\ng,light\nb,colour\nlight,colour\ncolour,thing\n"
    (folder / "tree.csv").write_text(tree)
    return {"networks": {"dinov2": folder}, "size": SIZE, "taxonomy": folder / "tree.csv"}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """A faint tint tells the class, under strong noise."""
    folder, rng, rows = tmp_path_factory.mktemp("pictures"), np.random.default_rng(0), []
    for number in range(450):
        pixels = rng.uniform(0, 225, (SIZE, SIZE, 1)) + 9 * np.eye(3)[number % 3]
        Image.fromarray(pixels.astype(np.uint8)).save(path := folder / f"{number}.png")
        rows.append((str(path), "rgb"[number % 3]))
    return pd.DataFrame(rows, columns=["path", "label"])


@pytest.fixture(scope="module")
def frozen(table, settings):
    return fit(table[:300], features="dinov2", **settings)


def adapted(frozen, checkpoint, **settings):
    plain, usual = frozen.descriptors[0], {"loss": "cross-entropy", "measure": "lcs", "epochs": 4}
    descriptor = replace(plain, name="mine", settings=plain.settings | usual | settings)
    classifier = frozen.classifier
    return adapt(descriptor, plain.model, classifier.training, classifier.classes, 0, checkpoint)


def test_adapting_beats_the_frozen_network_and_the_model_keeps_it(
    frozen, table, settings, tmp_path
):
    fit(table[:300], features="dinov2-adapted", **settings).save(tmp_path / "m.h5")
    model = load_model(tmp_path / "m.h5")
    before, after = (own.evaluate(table[300:])["accuracy"] for own in (frozen, model))
    assert after > before + 15
    seen = model.classifier.training.seen
    assert seen.sum() == 240 and model.classifier.expected["left_out_images"] == 60
    updated = model.update(table[300:330]).classifier.training
    assert updated.descriptors[1].key == model.descriptors[1].key and updated.seen.sum() == 240


@pytest.mark.parametrize("loss", ["nca", "snca", "graded-nca"])
def test_each_nca_loss_brings_classmates_together(loss, frozen, table):
    def agreement(descriptor):
        (X,) = frozen.describers.read([descriptor], table["path"][300:]).of([descriptor])
        nearest = np.argsort(-X @ X.T, axis=1)[:, 1:6]
        return np.mean(nearest % 3 == np.arange(len(X))[:, None] % 3)

    assert agreement(adapted(frozen, {}, loss=loss)) > agreement(frozen.descriptors[0]) + 0.3


def test_groups_are_as_common_among_the_unseen_images_as_among_all(frozen, monkeypatch):
    monkeypatch.setattr(describing, "_trained", lambda *given: {})
    training, rows = frozen.classifier.training, np.arange(300)
    groups = np.where(rows < 90, rows % 9, rows)  # nine groups of ten classmates
    items = replace(training.items, groups=groups, group_names=groups.astype(str))
    grouped = replace(frozen.classifier, training=replace(training, items=items))
    unseen = ~np.isin(items.digests, adapted(replace(frozen, classifier=grouped), {}).seen)
    assert (unseen.sum(), unseen[:90].sum()) == (60, 20)


def test_semantic_nca_is_the_papers_formula(rng):
    X, y = rng.normal(size=(12, 5)).astype(np.float32), np.arange(12) % 3
    s = rng.uniform(0.1, 1, (3, 3))
    loss = SemanticNca(X, y, s)
    Z = loss.placed(torch.tensor(X)).detach().numpy() * (SHARPNESS / 2) ** 0.5
    p = s[np.ix_(y, y)] * np.exp(-np.sum((Z[:, None] - Z) ** 2, axis=2)) * (1 - np.eye(12))
    expected = -np.log((p * (y[:, None] == y)).sum(axis=1) / p.sum(axis=1)).mean()
    assert loss(torch.tensor(X), torch.arange(12)).item() == pytest.approx(expected, rel=1e-4)


def test_a_killed_run_resumes_to_the_same_weights(frozen, monkeypatch):
    class Killing(dict):
        def __setitem__(self, key, value):
            super().__setitem__(key, value.copy())
            if len(steps) == 7:
                raise KeyboardInterrupt

    steps, step = [], adapting.Adapter._step
    monkeypatch.setattr(describing, "SECONDS_BETWEEN_SAVES", 0)
    expected = adapted(frozen, {}, loss="snca", epochs=1)
    monkeypatch.setattr(adapting.Adapter, "_step", lambda self: steps.append(step(self)))
    with pytest.raises(KeyboardInterrupt):
        adapted(frozen, checkpoint := Killing(), loss="snca", epochs=1)
    for _ in range(2):  # a finished run takes no step
        assert adapted(frozen, checkpoint, loss="snca", epochs=1).learned == expected.learned
        assert len(steps) == 40


def test_keywords_are_adapted_to(table, settings):
    words = table.assign(labels=table["label"].map({"r": "warm|red", "g": "green", "b": "blue"}))
    words, settings = words.drop(columns="label"), settings | {"taxonomy": "flat"}
    before, after = (
        fit(words[:300], features=name, **settings).evaluate(words[300:])["micro_f1"]
        for name in ("dinov2", "dinov2-adapted")
    )
    assert after > before + 10


def test_too_few_images_and_an_unknown_loss_are_refused(frozen, table, settings):
    with pytest.raises(InputError, match="needs 20 images or more"):
        fit(table[:12], features="dinov2-adapted", **settings)
    with pytest.raises(InputError, match="the loss 'hinge' is none of"):
        adapted(frozen, {}, loss="hinge")
    flat = fit(table[:30], features="dinov2", **settings | {"taxonomy": "flat"})
    with pytest.raises(InputError, match="snca learns nothing"):
        adapted(flat, {}, loss="snca")
