"""Gather a descriptor's shards, in the manifest's order."""

import numpy as np

from semetric.stages.job import Job
from semetric.storage.hdf5 import read_artifact


def run(job: Job) -> None:
    ids, vectors = job.read("manifest", "ids")["ids"], None
    row_of = {name: row for row, name in enumerate(ids)}
    for path in job.find("descriptors"):
        shard = read_artifact(path, "descriptors")
        if len(shard["ids"]):
            if vectors is None:
                vectors = np.empty((len(ids), shard["vectors"].shape[1]), np.float32)
            vectors[[row_of[name] for name in shard["ids"]]] = shard["vectors"]
    job.write("features", {"ids": ids, "vectors": vectors, "descriptor": shard["descriptor"]})
