"""Fit PCA on the training images, and project all images."""

import logging

from semetric.dataset.splitting import Split
from semetric.learners.pca import fit_pca
from semetric.stages.classification.artifacts import Pca
from semetric.stages.descriptors.artifacts import Features


def run(split: Split, features: Features, *, components: int) -> Pca:
    projection, variances = fit_pca(features.vectors[~split.test], components)
    logging.getLogger("semetric").info("kept %d of %d components", len(variances), components)
    return Pca(features.ids, projection(features.vectors), projection)
