"""Decode every image of a shard, to find the unreadable and the identical ones."""

from semetric.blocks import with_progress
from semetric.dataset.images.reading import inspect_image
from semetric.dataset.images.shots import shot_of
from semetric.dataset.images.stamps import checksum, stamp
from semetric.stages.images.inspected import Inspection
from semetric.stages.images.listings import ListingFiles, ShardListing, read_listing
from semetric.stages.job import Job
from semetric.storage.hdf5 import texts


def run(*, job: Job, dataset: str, shard: str, version: str) -> Inspection:
    listing = read_listing(ListingFiles(job.listings, dataset).shard(shard), ShardListing, version)
    rows = map(_inspect, with_progress(listing.paths, len(listing.paths), "images"))
    stamps, checksums, digests, problems, shots = map(texts, zip(*rows, strict=True))
    return Inspection(listing.ids, digests, problems, version, shots, stamps, checksums)


def _inspect(path: str) -> tuple[str, ...]:
    before = stamp(path), checksum(path)  # first, so that a write during the read shows later
    digest, problem = inspect_image(path)
    return *before, digest, problem.removeprefix(f"{path}: "), shot_of(path)  # the folder may move
