"""Write the paper's Table 4 for every class of a dataset."""

from semetric.evaluation.comparisons import Results
from semetric.grid import Grid
from semetric.model.classes import Classes
from semetric.pages.classification_tables import concept_tables
from semetric.stages.job import Texts


def run(classes: Classes, predictions: Results, *, dataset: str, grid: Grid) -> Texts:
    tables = concept_tables(predictions, grid, dataset, classes)
    return Texts(["\n".join(table.markdown() for table in tables)])
