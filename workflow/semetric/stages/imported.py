"""Join vectors that were computed elsewhere to the manifest, by image id."""

from semetric.files.embeddings import read_embeddings, rows_for
from semetric.files.lear import lear_feature
from semetric.stages.job import Job


def run(job: Job) -> None:
    source = job.parameters.get("file") or job["lear"]
    if "file" in job.parameters:
        found, vectors = read_embeddings(source)
    else:
        found, vectors = lear_feature(source, job["feature"])
    ids = job.read("manifest", "ids")["ids"]
    spec = {"name": job["feature"], "distance": job["distance"], "imported": True}
    vectors = vectors[rows_for(ids, found, source)]
    job.write("features", {"ids": ids, "vectors": vectors, "descriptor": spec})
