"""What `auto` chooses: the features' widths, and the blend of its three learners."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import average_precision_score

from semetric.annotation.annotator import Sample
from semetric.annotation.auto import Auto
from semetric.annotation.corpus import Corpus, Images, feature_scales
from semetric.annotation.kernel_widths import KernelTrial
from semetric.annotation.probe import Probe
from semetric.annotation.settings import TaggerRecipe


def corpus_of(features, labels, groups=None):
    rows, kinds = np.arange(len(labels)), ["l2"] * len(features)
    images = Images(features, rows if groups is None else groups, rows)
    return Corpus(images, labels, kinds, feature_scales(features, kinds))


def trained(method, corpus):
    annotator, validation = method(corpus), np.arange(len(corpus)) % 5 == 0
    sample = Sample(corpus[~validation], None, np.random.default_rng(0), TaggerRecipe())
    annotator.train(sample, validation)
    return annotator


def test_a_trials_outputs_are_those_of_fits_without_each_group(rng):
    features = [rng.normal(size=(30, width)) for width in (4, 7)]
    corpus = corpus_of(features, rng.random((30, 3)) < 0.4, rng.integers(14, size=30))
    trial, gammas = KernelTrial(corpus), np.array([0.5, 2.0])
    gram, found = np.exp(-np.tensordot(gammas, trial.terms, 1)), trial.left_out(gammas, 0.1)
    for inside in corpus.groups == np.unique(corpus.groups)[:, None]:
        ridge = KernelRidge(0.1, kernel="precomputed")
        ridge.fit(gram[~inside][:, ~inside], corpus.indicators[~inside])
        np.testing.assert_allclose(
            found[inside], ridge.predict(gram[inside][:, ~inside]), atol=1e-4
        )


def test_a_feature_that_is_noise_or_constant_is_dropped_from_kernel_and_probe(rng):
    telling, noise = rng.normal(size=(2, 300, 8)).astype(np.float32)
    corpus = corpus_of([noise, telling, np.ones((300, 2), np.float32)], telling[:, :4] > 0.5)
    state = trained(Auto, corpus).state
    assert (state["gammas"] > 0).tolist() == [False, True, False]
    assert state["probe_weights"].any(axis=1).tolist() == [False] * 8 + [True] * 8 + [False] * 2


@pytest.mark.parametrize("shape", ["planes", "shells"])
def test_the_blend_leans_to_the_learner_that_suits_and_is_no_worse_than_the_probe(shape, rng):
    X = rng.normal(size=(1500, 20 if shape == "planes" else 4)).astype(np.float32)
    labels = X[:, :4] > 1.3 if shape == "planes" else abs(X) > 1.3
    corpus, new = corpus_of([X[:400]], labels[:400]), Images([X[400:]])
    auto, probe = trained(Auto, corpus), trained(Probe, corpus)
    ours, theirs = (
        average_precision_score(labels[400:], own.scores(new).keywords) for own in (auto, probe)
    )
    assert ours > max(theirs - 0.01, 0.9)
    assert (auto.setting("keywords").probe > 0.5) == (shape == "planes")


def test_the_probes_left_out_scores_never_come_from_an_images_look_alikes(rng):
    """The labels are noise, which only a copy can give away."""
    X, labels = rng.normal(size=(60, 80)).astype(np.float32), rng.random((60, 5)) < 0.5
    corpus = corpus_of([X.repeat(3, axis=0)], labels.repeat(3, axis=0))
    auto = trained(Auto, replace(corpus, alike=np.arange(180) // 3))
    for name in ("left_out", "probe_left_out"):
        alone, apart = (
            average_precision_score(corpus.labels, own[name])
            for own in (auto.state, auto.left_out_apart)
        )
        assert alone > 0.7 and apart < 0.6
