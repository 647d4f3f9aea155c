"""Open every image of a shard, to find the unreadable and the identical ones."""

from semetric.blocks import with_progress
from semetric.files.artifacts import texts
from semetric.files.images import inspect_image
from semetric.planning.shards import in_shard
from semetric.stages.job import Job


def run(job: Job) -> None:
    listing = job.read("listing", "ids", "paths")
    rows = [row for row, name in enumerate(listing["ids"]) if in_shard(name, job["shard"])]
    shard = {name: column[rows] for name, column in listing.items()}
    paths = with_progress(shard["paths"], len(rows), "images")
    digests, problems = zip(*map(inspect_image, paths), strict=True)
    job.write("inspection", shard | {"digests": texts(digests), "problems": texts(problems)})
