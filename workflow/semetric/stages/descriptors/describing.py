"""What the two stages that describe a shard share."""

from dataclasses import replace

import numpy as np

from semetric.descriptors.describer import Describer, Descriptor
from semetric.stages.descriptors.artifacts import Descriptors, Network
from semetric.stages.images.inspected import Inspection


def describer_for(descriptor: Descriptor, network: Network | None = None) -> Describer:
    return Describer(network.descriptor, network.folder) if network else Describer(descriptor)


def described(inspection: Inspection, describer: Describer, vectors: np.ndarray) -> Descriptors:
    fitted = replace(describer.descriptor, width=vectors.shape[-1])
    return Descriptors(inspection.ids[inspection.problems == ""], vectors, fitted)
