"""Write a row per classification run, and the paper's Tables 2 and 3."""

from semetric.evaluation.comparisons import Results, classification_runs
from semetric.grid import Grid, Remarks
from semetric.pages.report.classification_tables import detail_table, score_tables
from semetric.pages.report.tables import in_all_forms
from semetric.stages.job import Texts


def run(predictions: Results, *, grid: Grid, remarks: dict[str, Remarks]) -> Texts:
    tables = []
    for dataset in grid.datasets:
        tables += score_tables(predictions, grid, dataset, remarks[dataset])
        tables.append(detail_table(predictions, grid, dataset))
    return Texts(in_all_forms(classification_runs(predictions, grid), tables))
