"""Write each annotation run's scores by keyword."""

import pandas as pd

from semetric.evaluation.by_label import keyword_scores
from semetric.evaluation.comparisons import AnnotationResults
from semetric.pages.report.tables import frame_csv, led_by
from semetric.stages.job import Texts


def run(annotations: AnnotationResults) -> Texts:
    tables = []
    for run, found in annotations.items():
        scores, trained = keyword_scores(found), pd.Series(found.frequencies, found.labels)
        scores.insert(1, "training_images", scores["label"].map(trained))
        tables.append(led_by(scores, **run._asdict()))
    return Texts([frame_csv(pd.concat(tables))])
