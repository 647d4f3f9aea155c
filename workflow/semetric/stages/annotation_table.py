"""Write a row per annotation run and protocol, and the paper's Table 2."""

from semetric.pages.annotation_tables import PROTOCOLS, records, score_table
from semetric.pages.tables import write_tables
from semetric.stages.job import Job


def run(job: Job) -> None:
    annotations = job.read_all("annotations", "scores", "validation")
    tables = [
        score_table(annotations, dataset, job["remarks"][dataset], protocol)
        for dataset in job["annotation"]["datasets"]
        for protocol in PROTOCOLS
    ]
    write_tables(job.outputs, records(annotations), tables)
