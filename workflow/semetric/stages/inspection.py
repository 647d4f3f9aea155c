"""Open every image of a shard, to find the unreadable and the identical ones."""

from semetric.blocks import with_progress
from semetric.dataset.images import inspect_image
from semetric.dataset.listing import Source, list_items
from semetric.dataset.shards import in_shard
from semetric.stages.job import Job
from semetric.storage.hdf5 import texts


def run(job: Job) -> None:
    items = [
        item
        for item in list_items(Source(**job["source"])).items
        if in_shard(item.id, job["shard"])
    ]
    ids, paths = texts(item.id for item in items), texts(item.path for item in items)
    found = map(inspect_image, with_progress(paths, len(paths), "images"))
    digests, problems = map(texts, zip(*found, strict=True))
    job.write("inspection", {"ids": ids, "paths": paths, "digests": digests, "problems": problems})
