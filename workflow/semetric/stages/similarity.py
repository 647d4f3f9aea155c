"""One measure's similarity between every two classes."""

from semetric.stages.job import Job
from semetric.taxonomy.graph import Taxonomy


def run(job: Job) -> None:
    stored = job.read("taxonomy")
    matrix = Taxonomy(**stored["graph"]).similarity(job["measure"])
    job.write("similarity", {"labels": stored["labels"], "matrix": matrix})
