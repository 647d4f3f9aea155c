"""Join vectors that were computed elsewhere to the manifest, by image id."""

from typing import Any

import numpy as np

from semetric.dataset.embeddings import read_embeddings, rows_for
from semetric.dataset.lear import lear_feature
from semetric.stages.job import Job


def run(job: Job) -> None:
    origin, found, vectors = read_import(job.parameters, job["feature"])
    ids = job.read("manifest", "ids")["ids"]
    spec = {"name": job["feature"], "distance": job["distance"], "imported": True}
    vectors = vectors[rows_for(ids, found, origin)]
    job.write("features", {"ids": ids, "vectors": vectors, "descriptor": spec})


def read_import(source: dict[str, Any], feature: str) -> tuple[str, list[str], np.ndarray]:
    """Where the vectors are from, their ids, and the vectors."""
    if "file" in source:
        return source["file"], *read_embeddings(source["file"])
    return source["lear"], *lear_feature(source["lear"], feature)
