"""The training set that a manifest, a split and features make."""

from collections.abc import Sequence

from semetric.dataset.splitting import Split
from semetric.model.training_set import TrainingSet
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def training_set(
    manifest: Manifest, split: Split, features: Sequence[Features] = ()
) -> TrainingSet:
    descriptors, vectors = [f.descriptor for f in features], [f.vectors for f in features]
    return TrainingSet(manifest, split.validation, descriptors, vectors)[~split.test]
