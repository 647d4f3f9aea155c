"""Learn a space from the training images, and place the test images in it."""

import logging

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem, with_text
from semetric.model.label_texts import LabelText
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
    texts: list[LabelText],
    networks: list[Features],
    *,
    recipe: Recipe,
    job: Job,
) -> Metric:
    """The method takes `features` or `pca`. `texts` has an entry for each of the `networks`."""
    text = next(filter(None, texts), None)
    read = [part for part in networks if text and part.descriptor.name == text.feature]
    source, training, checkpoint = (
        pca or features,
        training_set(manifest, split, read),
        Checkpoint(job),
    )
    assert source
    problem, is_fused = (
        ClassificationProblem(training, classes, recipe, text),
        bool(features and features.fusion),
    )
    space = problem.learn(source.vectors[~split.test], is_fused, None, checkpoint)
    logging.getLogger("semetric").info("%s", space.notes)
    checkpoint.discard()
    if not split.test.any():
        test = space.left_out_places(split.validation)
    else:
        test = space.projection(source.vectors[split.test])
        test = with_text(test, read[0].vectors[split.test], text, space.notes) if text else test
    return Metric(space, test, training.items.ids, manifest.ids[split.scored], text)
