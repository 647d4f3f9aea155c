"""Learn a space from the training images, and place the test images in it."""

import logging

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.stages.classification.artifacts import Metric, Pca
from semetric.stages.classification.checkpoint import Checkpoint
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import Job
from semetric.stages.training_sets import training_set


def run(
    manifest: Manifest,
    split: Split,
    classes: Classes | None,
    features: Features | None,
    pca: Pca | None,
    *,
    recipe: Recipe,
    job: Job,
) -> Metric:
    """The method takes either `features` or `pca`."""
    source, training, checkpoint = pca or features, training_set(manifest, split), Checkpoint(job)
    assert source
    X = source.vectors[~split.test]
    space = Classifier.learn(X, training, classes, recipe, checkpoint=checkpoint)
    logging.getLogger("semetric").info("%s", space.notes)
    checkpoint.discard()
    test = (
        space.projection(source.vectors[split.test])
        if split.test.any()
        else space.trial[split.held_out]
    )
    return Metric(space, test, training.items.ids, manifest.ids[split.scored])
