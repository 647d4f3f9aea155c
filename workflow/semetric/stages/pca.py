"""Fit PCA on the training images, and project all images."""

from semetric.learners.pca import fit_pca
from semetric.stages.job import Job, log


def run(job: Job) -> None:
    features = job.read("features", "ids", "vectors")
    training = features["vectors"][~job.read("split", "test")["test"]]
    projection, variances = fit_pca(training, job["components"])
    log.info("kept %d of the %d components asked for", len(variances), job["components"])
    vectors = projection(features["vectors"])
    job.write("pca", {"ids": features["ids"], "vectors": vectors, "projection": vars(projection)})
