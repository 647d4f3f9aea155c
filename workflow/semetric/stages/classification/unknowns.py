"""Fit without a fifth of the classes, and see whether their images are noticed."""

import numpy as np

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split, draw_split
from semetric.evaluation.unknowns import Unknowns
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.splits import rng_for
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.images.artifacts import Manifest

LEFT_OUT = 0.2


def run(
    manifest: Manifest, split: Split, classes: Classes, parts: list[Features], *, recipe: Recipe
) -> Unknowns:
    """Without label text or an adapted part, which would give the missing classes away."""
    parts = [part for part in parts if part.descriptor.seen is None]
    labels = rng_for(recipe.seed, "unknowns").permutation(
        sorted(set(manifest.labels[~split.scored]))
    )
    kept = set(labels[max(1, round(LEFT_OUT * len(labels))) :].tolist())
    known = np.array([label in kept for label in manifest.labels])
    rows, groups = known & ~split.scored, manifest.groups[split.scored]
    items, nothing = manifest[rows], np.zeros(len(groups))
    if len(kept) < 2:
        return Unknowns(groups, nothing > 0, nothing, nothing)
    descriptors, vectors = (
        [part.descriptor for part in parts],
        [part.vectors[rows] for part in parts],
    )
    training = TrainingSet(items, draw_split(items, recipe.seed).validation, descriptors, vectors)
    classifier = Classifier.fit(ClassificationProblem(training, classes, recipe))
    if not classifier.novelty:
        return Unknowns(groups, nothing > 0, nothing, nothing)
    novelty, doubt = classifier.novelties([part.vectors[split.scored] for part in parts])
    return Unknowns(groups, ~known[split.scored], novelty, doubt)
