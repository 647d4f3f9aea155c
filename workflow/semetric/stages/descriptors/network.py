"""Fetch a pretrained model once, for all shards."""

from semetric.describing.fitted_descriptors import with_network
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError
from semetric.stages.descriptors.artifacts import Network
from semetric.storage.networks import reads_text


def run(*, descriptor: Descriptor, planned_with_text: bool) -> Network:
    network = Network(*with_network(descriptor))
    if reads_text(network.folder) != planned_with_text:
        raise InputError(
            f"{descriptor.model} was not at hand when the run was planned. Start the run again"
        )
    return network
