"""Calibrate on validation images, classify the test images, and score the answers."""

from dataclasses import replace

from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.evaluation.classification import Predictions
from semetric.evaluation.retrieval import retrieve
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.stages.classification.artifacts import LookAlikes, Metric
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest


def run(
    manifest: Manifest,
    split: Split,
    alike: LookAlikes,
    classes: Classes,
    metric: Metric,
    *,
    recipe: Recipe,
) -> Predictions:
    training = training_set(manifest, split, seen=alike.seen)
    problem = ClassificationProblem(training, classes, recipe, metric.text, alike=alike.groups)
    classifier, items = Classifier.calibrated(problem, metric.space), manifest[split.scored]
    # Every method on a feature is compared on the same held-out images.
    checked = {"validation_accuracy": 0.0, "validation_cost": 0.0}
    if training.validation.any():
        assert classifier.left_out
        votes = classifier.left_out.votes_for(training.validation)
        scores = classifier.assess(votes, training.items[training.validation]).scores
        checked = {
            "validation_accuracy": scores["accuracy"],
            "validation_cost": scores["hierarchical_cost"],
        }
    if split.test.any():
        votes = classifier.voter(metric.test)
    found = classifier.assess(votes, items)

    against = found.truth, items.groups, classes.taxonomy.similarity("lcs")
    meanings = classifier.meanings(votes.probabilities, 1 - problem.cost())
    retrieval = {
        "space": retrieve(metric.test, *against, "distance"),
        "meaning": retrieve(meanings, *against),
    }
    curve = classifier.backoff.curve(votes.probabilities, found.truth)
    return replace(found, backoff_curve=curve, scores=found.scores | checked, retrieval=retrieval)
