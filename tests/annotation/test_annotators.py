from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from naive import finite_differences
from semetric import registry
from semetric.annotation import label_metric, tagprop
from semetric.annotation.annotator import Sample
from semetric.annotation.corpus import Corpus, Images, WeightedMetric, feature_scales
from semetric.annotation.group_sparse import shrink, squared_error
from semetric.annotation.jec import Jec
from semetric.annotation.keywords import Keywords
from semetric.annotation.large_margin import margin_loss
from semetric.annotation.lsdm import GlobalControl, LabelSpecific
from semetric.annotation.pairs import PairDistances, find_neighbourhoods, neighbourhood_pairs
from semetric.annotation.protocols import batch_scores
from semetric.annotation.scores import annotation_scores, as_mask, keyword_set_scores, top_tags
from semetric.annotation.settings import Lsdm, Setting, TaggerRecipe
from semetric.annotation.two_pass import TwoPass

KINDS, LABELS = ["l1", "l2", "chi2"], 16


def made_up(n, dtype=np.float32):
    """Histograms that mix their labels' profiles. The last label has one image; one has none."""
    rng = np.random.default_rng(0)
    labels = rng.random((n, LABELS)) < 0.12
    labels[:, -1], labels[0], labels[1, -1] = False, False, True
    features = [rng.poisson(labels @ rng.gamma(0.3, 6, (LABELS, 20)) + 1.0) for _ in KINDS]
    features = [np.sqrt(f / f.sum(axis=1, keepdims=True)).astype(dtype) for f in features]
    images = Images(features, np.arange(n), np.arange(n))
    return Corpus(images, labels, KINDS, feature_scales(features, KINDS))


def sample_of(corpus, **lsdm):
    found = find_neighbourhoods(WeightedMetric(corpus), corpus, 3)
    return Sample(corpus, found, np.random.default_rng(0), TaggerRecipe(lsdm=Lsdm(**lsdm)))


def label_metrics(sample):
    start = {"u": np.ones(3), "v": np.ones(60)}
    fits = [label_metric.fit_label_metric(sample, n, start, sample.rng) for n in range(LABELS)]
    return {f"label_{name}": np.array([fit[name] for fit in fits]) for name in "uv"}


@pytest.mark.parametrize("method", registry.ANNOTATORS)
def test_tags_beat_the_commonest_labels_and_are_the_same_alone_as_in_a_batch(method):
    everything = made_up(400)
    corpus, validation = everything[np.arange(320)], np.arange(320) >= 260
    queries, truth = Images(everything.images[320:].features), everything.labels[320:]
    sample, entry = sample_of(corpus[~validation]), registry.ANNOTATORS[method]
    state = label_metrics(sample) if entry.starts_from == "label" else {}
    annotator = registry.load(entry.code)(corpus, state)
    _, (rows, left_out) = annotator.train(sample, validation)
    keywords = Keywords(annotator.state, corpus.labels.sum(axis=0), np.zeros((LABELS,) * 2, bool))
    keywords.fit(left_out, corpus.labels[rows], rows)

    def tags_of(images):
        return np.sort(top_tags(annotator.scores(images).independent / annotator.state["levels"]))

    tags, probabilities = tags_of(queries), keywords.probabilities(annotator.scores(queries))
    np.testing.assert_array_equal([tags_of(queries[n : n + 1])[0] for n in range(80)], tags)
    assert annotation_scores(truth, as_mask(tags, LABELS))["image_recall"] > 75  # guessing: 33
    sure, right = (np.take_along_axis(values, tags, 1).mean() for values in (probabilities, truth))
    assert sure == pytest.approx(right, abs=0.05)
    # Giving every keyword would score 20.
    assert (
        keyword_set_scores(truth, keywords.holding(probabilities), probabilities)["micro_f1"] > 55
    )


def on_a_line(places, labels):
    images = Images([np.array(places, np.float32)[:, None]], np.arange(len(places)))
    return Corpus(images, np.array(labels, bool), ["l1"], np.ones(1))


ORIGIN = Images([np.zeros((1, 1), np.float32)])
LINE = on_a_line([1, 2, 3, 9], [[1, 0, 0], [1, 1, 0], [1, 0, 0], [0, 1, 1]])


def test_two_pass_votes_worked_out_by_hand():
    # K1 = 1 brings the images at 1, 2 and 9; their mean distance is 4.
    a, b, c = np.exp(-2 * np.array([0, 1, 8]) / 4)
    expected = np.array([a + b, b + c, c])
    np.testing.assert_allclose(
        TwoPass(LINE).sweep(ORIGIN, [Setting(1, 2)])[0][0], expected / expected.sum(), 1e-5
    )


@pytest.mark.parametrize("method", [TwoPass, GlobalControl, LabelSpecific])
def test_votes_follow_the_definition_for_every_setting(method, rng):
    corpus = made_up(90)
    weights = rng.uniform(0.5, 1.5, (LABELS, 3)), rng.uniform(0.5, 1.5, (LABELS, 60))
    if method is not LabelSpecific:
        weights = [np.ones_like(w) for w in weights]
    annotator = method(corpus, {"label_u": weights[0], "label_v": weights[1]})
    by_label = np.array(
        [WeightedMetric(corpus, u, v)(corpus.images) for u, v in zip(*weights, strict=True)]
    )
    settings = [Setting(1, 6.0), Setting(4, 6.0), Setting(4, 25.0), Setting(4, 25.0, 7)]
    for setting, found in zip(settings, annotator.sweep(corpus.images, settings), strict=True):
        for query in range(0, 90, 7):
            distance = np.where(corpus.labels.T, by_label[:, query], np.inf)
            distance[:, query] = np.inf
            nearest = [[r for r in np.argsort(d)[: setting.size] if d[r] < 99] for d in distance]
            voters = sorted(set().union(*nearest), key=lambda row: distance[:, row].min())
            distance = distance[:, voters[: setting.voters or None]]
            unit = distance.min(axis=0).mean() if method is TwoPass else 1
            votes = np.exp(-setting.bandwidth * distance / unit).sum(axis=1)
            np.testing.assert_allclose(found[query], votes / votes.sum(), 1e-3, 1e-9)


def test_equation_2_worked_out_by_hand():
    state = {"label_u": np.array([[1], [0.5], [1]]), "label_v": np.array([[1], [1], [0.1]])}
    own = np.exp([-1, -1, -0.9]) + np.exp([-2, -4.5, -np.inf])
    shared = np.exp([-1, -2, -9]) + np.exp([-2, -9, -np.inf])
    for annotator, expected in ((LabelSpecific(LINE, state), own), (GlobalControl(LINE), shared)):
        np.testing.assert_allclose(
            annotator.sweep(ORIGIN, [Setting(1, 1)])[0][0], expected / expected.sum(), 1e-5
        )


def test_each_label_finds_its_neighbour_under_its_own_metric():
    points = Images([np.array([[1, 5], [5, 2]], np.float32)], np.arange(2))
    corpus = Corpus(points, np.ones((2, 2), bool), ["l1"], np.ones(1))
    state = {"label_u": np.ones((2, 1)), "label_v": np.eye(2)}
    # Label 0 brings the first image and label 1 the second; both then vote for both.
    expected = np.exp([-1, -5]) + np.exp([-5, -2])
    (found,) = LabelSpecific(corpus, state).sweep(
        Images([np.zeros((1, 2), np.float32)]), [Setting(1, 1)]
    )
    np.testing.assert_allclose(found[0], expected / expected.sum(), 1e-5)


def test_the_neighbours_shown_are_the_nearest_under_their_labels_own_metrics():
    points = Images([np.array([[1, 9], [3, 3], [4, 2]], np.float32)], np.arange(3))
    corpus = Corpus(points, np.array([[1, 1], [1, 0], [0, 1]], bool), ["l1"], np.ones(1))
    origin = Images([np.zeros((1, 2), np.float32)])
    own = LabelSpecific(corpus, {"label_u": np.ones((2, 1)), "label_v": np.eye(2)})
    assert [*next(own.nearest_voters(origin, 2)).items()] == [(0, {0: 1, 1: 9}), (2, {1: 2})]
    assert next(Jec(corpus).nearest_voters(origin, 2)) == {1: {0: 6}, 2: {1: 6}}


def test_jec_takes_the_nearest_images_labels_by_frequency_then_fills_up_by_co_occurrence():
    labels = [[1, 1, 0, 0, 0], [0, 0, 1, 1, 0], [0, 1, 0, 1, 0], [0, 1, 0, 0, 1]]
    (scores,) = Jec(on_a_line([1, 2, 8, 9], labels)).sweep(ORIGIN, [Setting(2, 0)])
    assert top_tags(scores)[0].tolist() == [1, 0, 3, 2, 4]


def test_scores_worked_out_by_hand():
    truth = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 0]], bool)
    tags = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [1, 1, 0, 0]], bool)
    # By label, P = 1/2, 0, 0 and R = 1/2, 0, 0; the last has no true image and is left out.
    expected = [100 / 6, 100 / 6, 100 / 6, 1, 25, 25]
    assert list(annotation_scores(truth, tags).values()) == pytest.approx(expected)
    np.testing.assert_allclose(batch_scores(np.array([[1, 0], [4, 0]])), [[0.25, 0], [1, 0]])


def test_neighbourhoods_and_pairs_follow_the_papers_definition(rng):
    corpus = made_up(60)
    corpus = replace(
        corpus,
        images=Images(corpus.images.features[:1], np.arange(60)),
        kinds=["l1"],
        scales=np.ones(1),
    )
    found = find_neighbourhoods(WeightedMetric(corpus), corpus, 2)
    distance = cdist(*corpus.images.features * 2, "cityblock")
    anchor = int(corpus.labels.sum(axis=1).argmax())
    near = [
        sorted(set(c) - {anchor}, key=lambda row: distance[anchor, row])[:2]
        for c in corpus.clusters
    ]
    own = {row for label in np.flatnonzero(corpus.labels[anchor]) for row in near[label]}
    pairs, similar = neighbourhood_pairs(corpus, found, [anchor], 1, rng)
    assert set(pairs[similar, 1]) == own and (~similar).sum() == len(own)
    assert set(pairs[~similar, 1]) <= set().union(*near) - own


@pytest.fixture
def pairs_case(rng):
    sample = sample_of(made_up(60, np.float64))
    pairs, similar = neighbourhood_pairs(sample.corpus, sample.neighbourhoods, range(8), 2, rng)
    weights = rng.uniform(0.5, 1.5, 3), rng.uniform(0.5, 1.5, 60)
    return sample, PairDistances(sample.corpus, pairs), pairs, similar, *weights


def assert_gradient(function, x):
    expected = finite_differences(lambda x: function(x)[0], x)
    np.testing.assert_allclose(function(x)[1], expected, atol=1e-5 * np.abs(expected).max())


def test_pair_distances_are_those_of_the_metric(pairs_case):
    sample, distances, pairs, _, u, v = pairs_case
    expected = WeightedMetric(sample.corpus, u, v)(sample.corpus.images)[tuple(pairs.T)]
    np.testing.assert_allclose(u @ distances(v), expected, rtol=1e-6)


def test_gradients_of_lsdm_gs_and_the_margin_loss(pairs_case, rng):
    sample, distances, pairs, similar, u, v = pairs_case
    weighted = label_metric.Pairs(
        pairs, similar, rng.random(len(pairs)), rng.normal(size=len(pairs))
    )
    likelihood = label_metric.Likelihood(distances, weighted, np.ones(3), np.ones(60), 2.0, 0.3)
    assert_gradient(lambda u: likelihood.of_u(u, distances(v)), u)
    assert_gradient(lambda v: likelihood.of_v(v, u), v)
    assert_gradient(lambda v: squared_error(distances, similar, v), v)
    case = distances, sample.corpus.labels, pairs, similar
    assert_gradient(lambda u: margin_loss(*case, u, v)[:2], u)
    assert_gradient(lambda v: margin_loss(*case, u, v)[::2], v)
    assert not shrink(v, 2).any() and shrink(v, 0.1).all()


def test_gradients_of_tagprop(pairs_case, rng):
    likelihood = tagprop.Likelihood.of(pairs_case[0])
    weights, sigmoids = rng.uniform(3, 9, 3), rng.normal(size=2 * LABELS)
    assert_gradient(lambda w: likelihood.of_weights(w, None), weights)
    assert_gradient(lambda w: likelihood.of_weights(w, sigmoids), weights)
    assert_gradient(lambda s: likelihood.of_sigmoids(likelihood.votes(weights)[1], s), sigmoids)


@pytest.mark.parametrize("pairs", ["label", "paper"])
def test_a_label_learns_the_feature_that_tells_it(pairs, rng):
    corpus = made_up(300)
    for noise in corpus.images.features[1:]:
        rng.shuffle(noise)
    state = label_metrics(sample_of(corpus, pairs=pairs, shrink_u=5, shrink_v=1e3))
    u = state["label_u"][:-1].mean(axis=0)
    assert u[0] > 1.2 * u[1:].max() and state["label_v"].min() >= 0
