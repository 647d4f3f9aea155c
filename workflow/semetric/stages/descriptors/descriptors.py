"""Describe the readable images of one shard."""

from dataclasses import replace

import numpy as np

from semetric.blocks import with_progress
from semetric.describing.pictures import Pictures
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError
from semetric.stages.descriptors.artifacts import Codebook, Descriptors, Network
from semetric.stages.images.inspected import Inspection
from semetric.stages.images.listings import ListingFiles, ShardListing, read_listing
from semetric.stages.job import Job


def run(
    inspection: Inspection,
    codebook: Codebook | None,
    network: Network | None,
    *,
    job: Job,
    dataset: str,
    shard: str,
    version: str,
    descriptor: Descriptor,
    inner: list[Descriptor],
) -> Descriptors:
    """The `inner` descriptors are by-products of the same network, and share its pass."""
    if codebook:
        descriptor = replace(descriptor, codebook=codebook.codebook)
    # The artifacts are the workflow's memory, and unlike the cache they notice an edit to the code.
    pictures = Pictures(lambda _: network.folder if network else "", cached=False)
    descriptor = pictures.settled(network.descriptor if network else descriptor)
    wanted = [descriptor] + [
        replace(descriptor, name=d.name, settings=d.settings | descriptor.settings) for d in inner
    ]
    listing = read_listing(ListingFiles(job.listings, dataset).shard(shard), ShardListing, version)
    readable = inspection.problems == ""
    described = pictures.described(wanted, listing.paths[readable])
    rows = list(with_progress(described, readable.sum(), "images"))
    for picture, digest in zip(rows, inspection.digests[readable], strict=True):
        if picture.digest != digest:
            raise InputError(f"{picture.name}: it changed during the run. Start the run again")

    def gathered(own: Descriptor) -> Descriptors:
        vectors = np.array([picture.vectors[own.key] for picture in rows], np.float32)
        stored = replace(own, width=vectors.shape[-1], changes=None)
        return Descriptors(listing.ids[readable], vectors, stored)

    plain, *others = map(gathered, wanted)
    return replace(plain, inner={str(number): own for number, own in enumerate(others)})
