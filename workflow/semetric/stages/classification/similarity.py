"""One measure's similarity between every two classes, as the first seed's learners get it."""

from semetric.dataset.splitting import Split
from semetric.model.classes import Classes
from semetric.stages.classification.artifacts import Similarity
from semetric.stages.images.artifacts import Manifest


def run(manifest: Manifest, split: Split, classes: Classes, *, measure: str) -> Similarity:
    return Similarity(classes.labels, classes.similarity(measure, manifest.labels[~split.test]))
