"""Write a row per classification run, and the paper's Tables 2 and 3."""

from semetric.pages.classification_tables import by_run, detail_table, records, score_table
from semetric.pages.tables import write_tables
from semetric.stages.job import Job


def run(job: Job) -> None:
    results, section = by_run(job.read_all("predictions", "scores", "notes")), job["classification"]
    tables = []
    for dataset in section["datasets"]:
        for score in ("accuracy", "hierarchical_cost"):
            tables.append(score_table(results, section, dataset, job["remarks"][dataset], score))
        tables.append(detail_table(results, section, dataset))
    write_tables(job.outputs, records(results, section), tables)
