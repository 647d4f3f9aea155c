"""How `auto` and the probe prepare Euclidean features. The paper's methods take them as given."""

from dataclasses import replace

import numpy as np

from semetric.annotation.corpus import Corpus, Images
from semetric.annotation.settings import State

FEWEST_DIMENSIONS = 32  # in fewer, an image's distance from the mean is too much of what is known
MEAN_DISTANCE = 2**0.5  # between independent rows whose variances sum to 1


def fit_standardising(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a damped spread for every dimension, after which a feature's variance is 1."""
    centres, spreads = [], []
    for feature in corpus.images.features:
        variance = feature.var(axis=0) + 1e-30
        damped = variance + 0.1 * variance.mean()
        centres.append(feature.mean(axis=0))
        spreads.append(np.sqrt(damped * np.sum(variance / damped)))
    return np.concatenate(centres), np.concatenate(spreads)


def standardised(corpus: Corpus, state: State, images: Images) -> Images:
    """Histograms stay as they are, since their distances skip the zeros."""
    if "centres" not in state:
        return images
    centres, spreads = map(corpus.split_weights, (state["centres"], state["spreads"]))
    features = list(images.features)
    for n in (n for n, kind in enumerate(corpus.kinds) if kind == "l2"):
        features[n] = rows = (features[n] - centres[n]) / spreads[n]
        if rows.shape[1] >= FEWEST_DIMENSIONS:
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return Images(features, images.groups, images.rows)


def standardised_corpus(corpus: Corpus, state: State) -> Corpus:
    if "centres" not in state:
        return corpus
    is_euclidean = np.equal(corpus.kinds, "l2")
    scales = np.where(is_euclidean, MEAN_DISTANCE * len(corpus.kinds), corpus.scales)
    return replace(corpus, images=standardised(corpus, state, corpus.images), scales=scales)
