"""Describe the readable images of one shard."""

from dataclasses import replace

from semetric.blocks import with_progress
from semetric.dataset.images import read_image
from semetric.descriptors.describer import Describer, Descriptor
from semetric.stages.descriptors.artifacts import Codebook, Descriptors, Network
from semetric.stages.images.inspection import Inspection


def run(
    inspection: Inspection,
    codebook: Codebook | None,
    network: Network | None,
    *,
    descriptor: Descriptor,
) -> Descriptors:
    if codebook:
        descriptor = replace(descriptor, codebook=codebook.codebook)
    describe = Describer(network.descriptor, network.folder) if network else Describer(descriptor)
    readable = inspection.problems == ""
    paths = with_progress(inspection.paths[readable], readable.sum(), "images")
    vectors = describe(map(read_image, paths))
    fitted = replace(describe.descriptor, width=vectors.shape[-1])
    return Descriptors(inspection.ids[readable], vectors, fitted)
