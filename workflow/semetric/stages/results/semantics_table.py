"""Write the paired comparisons that show whether the taxonomy helped."""

import pandas as pd

from semetric.evaluation.comparisons import Results, semantics
from semetric.grid import Grid
from semetric.pages.report.classification_tables import semantics_table
from semetric.pages.report.tables import in_all_forms
from semetric.stages.job import Texts


def run(predictions: Results, *, grid: Grid) -> Texts:
    rows = {dataset: semantics(predictions, grid, dataset) for dataset in grid.datasets}
    tables = [semantics_table(own, dataset) for dataset, own in rows.items()]
    return Texts(in_all_forms(pd.concat(rows.values()), tables))
