"""Write how well each run's space, and its probabilities, find related images."""

from collections.abc import Mapping

import pandas as pd

from semetric.evaluation.comparisons import Results
from semetric.evaluation.retrieval import Retrieval
from semetric.evaluation.search_comparisons import OfLook, retrieval_runs
from semetric.grid import Grid
from semetric.pages.report.search_tables import retrieval_table
from semetric.pages.report.tables import in_all_forms
from semetric.stages.job import Texts


def run(predictions: Results, cosines: Mapping[OfLook, Retrieval], *, grid: Grid) -> Texts:
    rows = pd.concat(retrieval_runs(predictions, cosines, grid, name) for name in grid.datasets)
    return Texts(
        in_all_forms(
            rows, [retrieval_table(predictions, cosines, grid, name) for name in grid.datasets]
        )
    )
