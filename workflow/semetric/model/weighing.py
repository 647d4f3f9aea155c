"""What each part of a training set must gain, to be weighted in a classifier."""

import numpy as np

from semetric.classification.space import unseen_groups
from semetric.descriptors.describer import Descriptor
from semetric.learners.fusion import Weighing
from semetric.model.training_set import TrainingSet
from semetric.splits import rng_for

# In standard errors. A picture's size often tells only which camera or batch it came from.
BESIDE_A_NETWORK, OF_SIZE = 1.0, 3.0


def weighing_of(training: TrainingSet, y: np.ndarray, alike: np.ndarray, seed: int) -> Weighing:
    """It judges by the images whose look-alikes no descriptor has learned from."""
    has_network = any(descriptor.model for descriptor in training.descriptors)

    def hurdle(part: Descriptor) -> float:
        if part.name == "size":
            return OF_SIZE
        is_main = part.imported or (part.model and not part.is_by_product)
        return BESIDE_A_NETWORK if has_network and not is_main else 0.0

    judges, hurdles = unseen_groups(alike, training.seen), list(map(hurdle, training.descriptors))
    return Weighing(training.vectors, y, alike, rng_for(seed, "fusion"), judges, hurdles)
