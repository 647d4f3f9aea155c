"""Describe the readable images of one shard."""

from semetric.blocks import with_progress
from semetric.dataset.images import read_image
from semetric.descriptors.describer import Describer
from semetric.stages.job import Job


def run(job: Job) -> None:
    shard, spec = job.read("inspection"), dict(job["descriptor"])
    for kind in filter(job.find, ("codebook", "network")):
        spec |= job.read(kind)
    readable = shard["problems"] == ""
    paths = with_progress(shard["paths"][readable], readable.sum(), "images")
    vectors = Describer(spec)(map(read_image, paths))
    job.write(
        "descriptors", {"ids": shard["ids"][readable], "vectors": vectors, "descriptor": spec}
    )
