"""Learn the metrics of one shard of the labels."""

import numpy as np

from semetric.annotation.label_metric import fit_label_metric
from semetric.blocks import in_threads, with_progress
from semetric.stages.job import Job
from semetric.stages.tagged import Tagged
from semetric.storage.hdf5 import texts


def run(job: Job) -> None:
    data = Tagged.of(job)
    lesson, start = data.lesson("global_metric"), job.read("global_metric", "weights")["weights"]
    labels = range(int(job["part"]), len(data.vocabulary), job["label_shards"])

    def fit(label: int) -> dict[str, np.ndarray]:
        return fit_label_metric(lesson, label, start, job.rng(data.vocabulary[label]))

    metrics = list(with_progress(in_threads(fit, labels), len(labels), "labels"))
    stacked = {name: np.array([metric[name] for metric in metrics]) for name in ("u", "v", "b")}
    names = texts(data.vocabulary[label] for label in labels)
    job.write("label_metrics", {"labels": names, "columns": np.array(labels, int), **stacked})
