"""Find the training images that are nearly the same picture, once for all methods."""

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.model.classification_problem import ClassificationProblem
from semetric.stages.classification.artifacts import LookAlikes
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest


def run(manifest: Manifest, split: Split, parts: list[Features]) -> LookAlikes:
    training = training_set(manifest, split, parts)
    seen = training.items.digests[training.seen] if training.seen.any() else None
    return LookAlikes(ClassificationProblem(training, None, Recipe()).look_alikes, seen)
