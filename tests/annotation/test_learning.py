"""Training does its job: on data where little tells the labels, it finds that little."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from semetric.annotation.annotator import Sample
from semetric.annotation.auto import Auto
from semetric.annotation.corpus import Corpus, Images, WeightedMetric, feature_scales
from semetric.annotation.group_sparse import GroupSparse
from semetric.annotation.large_margin import LearnedTwoPass
from semetric.annotation.pairs import find_neighbourhoods
from semetric.annotation.settings import TaggerRecipe
from semetric.annotation.tagprop import Likelihood, SigmaTagProp, TagProp

IMAGES, LABELS, WIDTH, TELLING = 240, 6, 12, 6
KINDS = ["l2"] * 3


def sample_of(corpus):
    neighbourhoods = find_neighbourhoods(WeightedMetric(corpus), corpus, 3)
    return Sample(corpus, neighbourhoods, np.random.default_rng(0), TaggerRecipe())


@pytest.fixture(scope="module")
def corpus():
    """Only the first feature's first dimensions tell the label. All else is noise as large."""
    rng = np.random.default_rng(0)
    labels = np.eye(LABELS, dtype=bool)[np.arange(IMAGES) % LABELS]
    features = [rng.normal(size=(IMAGES, WIDTH)).astype(np.float32) for _ in KINDS]
    features[0][:, :TELLING] = 0.5 * features[0][:, :TELLING] + 2.3 * labels
    images = Images(features, np.arange(IMAGES), np.arange(IMAGES))
    return Corpus(images, labels, KINDS, feature_scales(features, KINDS))


def learned(method, corpus):
    annotator = method(corpus)
    with threadpool_limits(1):  # on matrices this small, threads only wait for each other
        annotator.learn(sample_of(corpus))
    return annotator


def share_of_right_neighbours(metric, corpus):
    nearest = metric(corpus.images).argmin(axis=1)
    return (corpus.labels[nearest] & corpus.labels).any(axis=1).mean()


def test_the_large_margin_metric_weighs_the_feature_and_dimensions_that_tell(corpus):
    state = learned(LearnedTwoPass, corpus).state
    assert state["u"][0] > 1.15 * state["u"][1:].max()
    assert state["v"][:TELLING].min() > 2 * state["v"][TELLING:WIDTH].max()


def test_group_sparsity_fades_the_features_that_are_noise(corpus):
    v = learned(GroupSparse, corpus).state["v"]
    assert v[:TELLING].min() > 2 * v[TELLING:].max()


@pytest.mark.parametrize("method", [LearnedTwoPass, GroupSparse, Auto])
def test_a_learned_metric_finds_better_neighbours_than_the_base_metric(method, corpus):
    before = share_of_right_neighbours(WeightedMetric(corpus), corpus)
    after = share_of_right_neighbours(learned(method, corpus).metric, corpus)
    assert after > before + 0.1


@pytest.mark.parametrize("method", [TagProp, SigmaTagProp])
def test_tagprop_weighs_the_feature_that_tells(method, corpus):
    weights = learned(method, corpus).state["weights"]
    assert weights[0] > 3 * weights[1:].max()


def test_tagprops_sigmoids_lower_the_loss_from_where_they_start(corpus):
    state, likelihood = learned(SigmaTagProp, corpus).state, Likelihood.of(sample_of(corpus))
    votes = likelihood.votes(state["weights"])[1]
    start = np.repeat([5.0, -1.0], LABELS)
    before, after = (likelihood.of_sigmoids(votes, s)[0] for s in (start, state["sigmoids"]))
    assert after < 0.7 * before


def test_auto_widens_the_kernel_of_the_features_that_are_noise(corpus):
    gammas = learned(Auto, corpus).state["gammas"]
    assert gammas[0] > 3 * gammas[1:].max()
