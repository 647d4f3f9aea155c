"""Fetch a pretrained model once, for all shards."""

from semetric.describing.fitted_descriptors import with_network
from semetric.descriptors.describer import Descriptor
from semetric.stages.descriptors.artifacts import Network


def run(*, descriptor: Descriptor) -> Network:
    return Network(*with_network(descriptor))
