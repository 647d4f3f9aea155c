"""Write the paper's Table 4 for every class of a dataset, and each run's scores by class."""

import pandas as pd

from semetric.evaluation.by_label import class_scores
from semetric.evaluation.comparisons import Results, axes_of
from semetric.grid import Grid
from semetric.model.classes import Classes
from semetric.pages.report.classification_tables import concept_tables
from semetric.pages.report.tables import frame_csv, led_by
from semetric.stages.job import Texts


def run(classes: Classes, predictions: Results, *, dataset: str, grid: Grid) -> Texts:
    tables = concept_tables(predictions, grid, dataset, classes, range(len(classes.labels)))
    scores = pd.concat(
        led_by(class_scores(found, classes.labels), **axes_of(run), seed=run.seed)
        for run, found in predictions.items()
    )
    return Texts(["\n".join(table.markdown() for table in tables), frame_csv(scores)])
