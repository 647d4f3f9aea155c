"""Pack the first seed's best run on validation images into one file that stands alone."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from semetric.annotation.settings import TaggerRecipe
from semetric.classification.recipe import Recipe
from semetric.dataset.splitting import Split
from semetric.errors import warn
from semetric.evaluation.annotation import Annotations, method_to_store
from semetric.evaluation.classification import Predictions
from semetric.grid import AnnotationRun, Run
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.model.formats.file import model_content
from semetric.model.history import History
from semetric.model.parts import Parts
from semetric.registry import METHODS
from semetric.stages.classification.artifacts import Metric, Pca
from semetric.stages.descriptors.artifacts import Features
from semetric.stages.descriptors.training_sets import training_set
from semetric.stages.images.artifacts import Manifest
from semetric.stages.job import Job, ModelFile, OfFeature, OfSpace
from semetric.stages.results.look_alike_notices import look_alike_notices
from semetric.storage.hdf5 import texts
from semetric.tasks.evaluating import warn_if_under_promise
from semetric.tasks.promises import expectations

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger


def run(
    manifest: Manifest,
    split: Split | None,
    classes: Classes | None,
    features: Mapping[OfFeature, Features],
    pcas: Mapping[OfFeature, Pca],
    metrics: Mapping[OfSpace, Metric],
    predictions: Mapping[Run, Predictions],
    tagger_split: Split | None,
    tagger_features: list[Features],
    annotations: Mapping[AnnotationRun, Annotations],
    *,
    recipe: Recipe | None,
    tagger_recipe: TaggerRecipe | None,
    job: Job,
) -> ModelFile:
    """It promises what `fit` would: no test image has a say.

    The tasks may differ in their first seed, and so in their split and codebooks.
    """
    manifest = replace(manifest, paths=texts(map(os.path.abspath, manifest.paths)))
    classifier = tagger = None
    tested: list[dict[str, float]] = []
    if split and classes and recipe:
        best = min(predictions, key=lambda run: _validation_loss(predictions[run]))
        feature = OfFeature(best.dataset, best.feature)
        metric = metrics[OfSpace(best.feature, best.method, best.measure)]
        parts = [features[OfFeature(best.dataset, name)] for name in best.feature.split("+")]
        training = training_set(manifest, split, parts)
        classifier = Classifier.calibrated(
            ClassificationProblem(training, classes, recipe.for_run(best), metric.text),
            metric.space,
            list(features[feature].fusion.values()),
            [pcas[feature].projection] if METHODS[best.method].on_pca else [],
        )
        if split.test.any():
            tested.append(predictions[best].scores | {"images": split.test.sum()})
    if tagger_split and tagger_recipe:
        methods = {run.method: found for run, found in annotations.items()}
        found = methods[method := method_to_store(methods)]
        tagger_recipe = replace(tagger_recipe, method=method)
        tagger = _tagger(manifest, tagger_split, tagger_features, found, tagger_recipe)
        if tagger_split.test.any():
            tested.append(found.keyword_scores() | {"images": len(found.ids)})
    model, layout = Parts(classifier, tagger), manifest.layout
    model.history = History.fitted(len(model.parts[0].training), layout.columns, layout.ranks)
    warn(*look_alike_notices(model, bool(tested) and not manifest.splits.any()))
    for scores in tested:
        warn_if_under_promise(model, scores)
    logging.getLogger("semetric").info("\n".join(expectations(model)))
    return ModelFile(model_content(model, job.outputs[0]))


def _validation_loss(found: Predictions) -> float:
    return found.scores["validation_cost"] - found.scores["validation_accuracy"] / 100


def _tagger(
    manifest: Manifest,
    split: Split,
    features: list[Features],
    found: Annotations,
    recipe: TaggerRecipe,
) -> "Tagger":
    from semetric.model.tagger import Tagger  # a classifier need not load numba
    from semetric.stages.annotation.problem import problem_of

    problem = problem_of(manifest, split, features, recipe)
    return Tagger(problem, found.state, len(problem.training)).calibrated(found.validation)
