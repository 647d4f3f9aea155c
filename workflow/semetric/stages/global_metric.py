"""Learn the one metric that every label's own metric starts from, and its neighbourhoods."""

import numpy as np

from semetric.annotation.corpus import Metric
from semetric.annotation.large_margin import fit_global_metric
from semetric.annotation.pairs import find_neighbourhoods
from semetric.stages.job import Job
from semetric.stages.tagged import Tagged


def run(job: Job) -> None:
    lesson = Tagged.of(job).lesson()
    corpus, found = lesson.corpus, lesson.neighbourhoods
    weights = {"u": np.ones(len(corpus.kinds), np.float32), "v": np.ones(corpus.width, np.float32)}
    if job["start"] == "learned":
        weights = fit_global_metric(lesson)
        metric = Metric(corpus, weights["u"], weights["v"])
        found = find_neighbourhoods(metric, corpus, found.nearest.shape[2])
    images = job.read("neighbourhoods", "ids", "rows")
    job.write("global_metric", {**images, "weights": weights, "found": vars(found)})
