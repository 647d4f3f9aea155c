"""Draw a dataset's annotation figures, for the first seed."""

from semetric.evaluation.comparisons import AnnotationResults
from semetric.pages.report.annotation_figures import annotation_figures
from semetric.pages.report.svg import figure_files
from semetric.stages.job import Folder


def run(annotations: AnnotationResults) -> Folder:
    methods = {run.method: found for run, found in annotations.items()}
    return Folder(figure_files(annotation_figures(methods)))
