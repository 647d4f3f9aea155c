"""Calibrate on validation images, classify the test images, and score the answers."""

from dataclasses import replace

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.evaluation.classification import Predictions
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.stages.classification.artifacts import Metric
from semetric.stages.images.artifacts import Manifest
from semetric.stages.training_sets import training_set


def run(
    manifest: Manifest, split: Split, classes: Classes, metric: Metric, *, recipe: Recipe
) -> Predictions:
    classifier = Classifier.calibrated(metric.space, training_set(manifest, split), classes, recipe)
    # Every method is compared on the same held-out images.
    validated = classifier.assess_held_out()
    found = validated
    if split.test.any():
        found = classifier.assess(classifier.voter(metric.test), manifest[split.test])
    assert found
    validation = {
        "validation_accuracy": validated.scores["accuracy"] if validated else 0.0,
        "validation_cost": validated.scores["hierarchical_cost"] if validated else 0.0,
    }
    return replace(found, scores=found.scores | validation)
