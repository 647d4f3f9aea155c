"""Write the paper's Table 4 for every class of a dataset."""

from semetric.pages.classification_tables import by_run, concept_tables
from semetric.stages.job import Job
from semetric.storage.whole import write_text
from semetric.taxonomy.graph import Taxonomy


def run(job: Job) -> None:
    results, stored = (
        by_run(job.read_all("predictions", "scores", "truth", "ranking")),
        job.read("taxonomy"),
    )
    lcs = Taxonomy(**stored["graph"]).similarity("lcs")
    tables = concept_tables(results, job["classification"], job["dataset"], stored["labels"], lcs)
    write_text(job.outputs[0], "\n".join(table.markdown() for table in tables))
