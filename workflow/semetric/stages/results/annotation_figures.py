"""Draw a dataset's annotation figures, for the first seed."""

from semetric.evaluation.comparisons import AnnotationResults
from semetric.pages.annotation_figures import neighbourhood_sizes, recall_by_frequency
from semetric.pages.canvas import as_svg
from semetric.stages.job import Folder


def run(annotations: AnnotationResults) -> Folder:
    methods = {run.method: found for run, found in annotations.items()}
    drawn = {"neighbourhood-size": neighbourhood_sizes, "recall-by-frequency": recall_by_frequency}
    return Folder({f"{name}.svg": as_svg(draw(methods)) for name, draw in drawn.items()})
