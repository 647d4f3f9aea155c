"""Write a row per annotation run and protocol, and the paper's Table 2."""

from semetric.evaluation.comparisons import AnnotationResults, annotation_runs, by_method
from semetric.grid import AnnotationGrid, Remarks
from semetric.pages.report.annotation_tables import score_tables
from semetric.pages.report.tables import in_all_forms
from semetric.stages.job import Texts


def run(
    annotations: AnnotationResults, *, grid: AnnotationGrid, remarks: dict[str, Remarks]
) -> Texts:
    tables = [
        table
        for dataset in grid.datasets
        for table in score_tables(by_method(annotations, dataset), dataset, remarks[dataset])
    ]
    return Texts(in_all_forms(annotation_runs(annotations, grid), tables))
