"""Learn a space from the training images, and place the test images in it."""

from semetric.classification.space import Problem
from semetric.registry import load
from semetric.stages.checkpoint import Checkpoint
from semetric.stages.job import Job, log
from semetric.stages.labelled import Labelled


def run(job: Job) -> None:
    data = Labelled.of(job)
    vectors = job.read("pca" if job.find("pca") else "features", "vectors")["vectors"]
    X, test = vectors[~data.test], vectors[data.test]
    del vectors
    similarity = None
    if job.find("similarity"):
        similarity = data.among_trained(job.read("similarity")["matrix"], job)

    given = X, data.y, data.groups, data.held_out, similarity
    checkpoint = Checkpoint(job.outputs[0], job.parameters, *given)
    space = load(job["learner"])(Problem(*given, job.rng("metric"), job["settings"], checkpoint))
    log.info("%s", space.notes)
    stored = vars(space) | {"projection": vars(space.projection)}
    ids = {"training_ids": data.ids[~data.test], "test_ids": data.ids[data.test]}
    job.write("metric", {"space": stored, "test": space.projection(test), **ids})
    checkpoint.discard()
