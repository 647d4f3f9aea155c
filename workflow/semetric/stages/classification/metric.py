"""Learn a space from the training images, and place the test images in it."""

import logging

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.label_texts import LabelText
from semetric.stages.checkpoint import Checkpoint
from semetric.stages.classification.artifacts import LookAlikes, Metric, Pca
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import Job


def run(
    manifest: Manifest,
    split: Split,
    alike: LookAlikes,
    classes: Classes | None,
    features: Features | None,
    pca: Pca | None,
    text: LabelText | None,
    text_features: list[Features],
    *,
    recipe: Recipe,
    job: Job,
) -> Metric:
    """The method takes `features` or `pca`. `text` is in the space of the `text_features`."""
    source, training = pca or features, training_set(manifest, split, text_features, alike.seen)
    assert source
    problem = ClassificationProblem(training, classes, recipe, text, alike=alike.groups)
    is_fused, checkpoint = bool(features and features.fusion), Checkpoint(job)
    space = problem.learn(source.vectors[~split.test], is_fused, None, checkpoint)
    logging.getLogger("semetric").info("%s", space.notes)
    checkpoint.discard()
    if split.test.any():
        read = [part.vectors[split.test] for part in text_features]
        test = problem.place(space, source.vectors[split.test], read)
    else:
        test = space.left_out_places(split.validation)
    return Metric(space, test, training.items.ids, manifest.ids[split.scored], text)
