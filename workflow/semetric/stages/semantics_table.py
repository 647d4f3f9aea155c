"""Write the paired comparisons that show whether the taxonomy helped."""

from semetric.pages.classification_tables import by_run, semantics, semantics_table
from semetric.pages.tables import write_tables
from semetric.stages.job import Job


def run(job: Job) -> None:
    results = by_run(job.read_all("predictions", "links", "truth", "ranking", "costs"))
    section = job["classification"]
    rows = [row for name in section["datasets"] for _, row in semantics(results, section, name)]
    tables = [semantics_table(results, section, name) for name in section["datasets"]]
    write_tables(job.outputs, rows, tables)
