"""Weigh a fused feature's parts on the training images, and fuse all images."""

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.descriptors.describer import Descriptor
from semetric.learners.projection import fused
from semetric.model.classification_problem import ClassificationProblem
from semetric.stages.classification.artifacts import LookAlikes
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest


def run(
    manifest: Manifest,
    split: Split,
    alike: LookAlikes,
    parts: list[Features],
    *,
    feature: str,
    seed: str,
) -> Features:
    training = training_set(manifest, split, parts)
    problem = ClassificationProblem(training, None, Recipe(seed=int(seed)), alike=alike.groups)
    fusion = problem.fusion()
    vectors = fused(fusion, [part.vectors for part in parts])
    numbered = {str(number): projection for number, projection in enumerate(fusion)}
    return Features(manifest.ids, vectors, Descriptor(feature, width=vectors.shape[1]), numbered)
