"""Write each annotator's gain over `2pknn`."""

import pandas as pd

from semetric.evaluation.comparisons import AnnotationResults, by_method
from semetric.evaluation.gains import gains
from semetric.grid import AnnotationGrid
from semetric.pages.report.annotation_tables import gain_table
from semetric.pages.report.tables import in_all_forms, led_by
from semetric.stages.job import Texts


def run(annotations: AnnotationResults, *, grid: AnnotationGrid) -> Texts:
    found = {dataset: gains(by_method(annotations, dataset)) for dataset in grid.datasets}
    rows = pd.concat(led_by(own, dataset=dataset) for dataset, own in found.items())
    return Texts(in_all_forms(rows, [gain_table(own, name) for name, own in found.items()]))
