"""The training set that a manifest, a split and features make."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from semetric.dataset.splitting import Split
from semetric.descriptors.describer import Descriptor
from semetric.model.training_set import TrainingSet
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest


def training_set(
    manifest: Manifest,
    split: Split,
    features: Sequence[Features] = (),
    seen: np.ndarray | None = None,
) -> TrainingSet:
    """`seen` stands in for an adapted part whose vectors the stage does not read.

    With such a part, the validation images are those that it did not see, as in `fit`.
    """
    descriptors, vectors = [f.descriptor for f in features], [f.vectors for f in features]
    descriptors += [] if seen is None else [Descriptor("adapted", seen=seen)]
    training = TrainingSet(manifest, split.validation, descriptors, vectors)[~split.test]
    return replace(training, validation=~training.seen) if training.seen.any() else training
