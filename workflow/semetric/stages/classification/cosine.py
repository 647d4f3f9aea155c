"""The baseline of retrieval: the cosine between descriptors, with nothing learned."""

import numpy as np

from semetric.dataset.splitting import Split
from semetric.evaluation.retrieval import Retrieval, retrieve
from semetric.model.classes import Classes
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def run(manifest: Manifest, split: Split, classes: Classes, features: Features) -> Retrieval:
    items, vectors = manifest[split.scored], features.vectors[split.scored]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    lcs = classes.taxonomy.similarity("lcs")
    return retrieve(vectors, classes.numbers(items.labels), items.groups, lcs)
