"""Adapting a network to a training set, of which some images are kept from it."""

import hashlib
from dataclasses import replace

import numpy as np

from semetric import __version__
from semetric.classification.recipe import Recipe
from semetric.dataset.items import on_disk
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.describing.adapting import CachedCheckpoint, Checkpoint, Lesson, adapted
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, named
from semetric.learners.nca import graded
from semetric.model.classes import Classes
from semetric.model.classification_problem import ClassificationProblem
from semetric.model.training_set import TrainingSet
from semetric.registry import LOSSES
from semetric.splits import (
    VALIDATION_FRACTION,
    draw_validation,
    in_proportion,
    numbered,
    rng_for,
    stratified_sample,
)

MOST_IMAGES = 6_000  # that a network learns from: their pixels take 900 MB
FEWEST_IMAGES = 20


class TooFewToAdaptTo(InputError):
    """No images would be left to judge the adapted network on."""


def adapt(
    descriptor: Descriptor,
    folder: str,
    training: TrainingSet,
    classes: Classes | None,
    seed: int,
    checkpoint: Checkpoint | None = None,
) -> Descriptor:
    """Adapted to the `classes` or, without any, to the keywords. `folder` holds its network.

    The training set must have that network's frozen vectors. A fifth of its images are not
    seen, in whole groups of look-alikes. The default `checkpoint` is in the cache.
    """
    descriptor, items = replace(descriptor, changes=None, seen=None), training.items
    labels = labels_of(training, bool(classes))
    frozen, weights = _frozen(descriptor, training), _weights(descriptor, training, classes, seed)
    y, rng = labels if classes else np.zeros(len(items), int), rng_for(seed, "adapting")
    alike = training.look_alike_groups(labels)
    priority = in_proportion(alike, VALIDATION_FRACTION, rng.random(len(y)) - training.validation)
    unseen = draw_validation(y, alike, VALIDATION_FRACTION, priority)
    if not unseen.any() or len(y) < FEWEST_IMAGES:
        raise TooFewToAdaptTo(
            f"{descriptor.name} needs {FEWEST_IMAGES} images or more, and some that are unlike "
            "the rest to be judged on"
        )
    rows = np.flatnonzero(~unseen)[stratified_sample(y[~unseen], MOST_IMAGES, rng)]
    paths, digests = list(map(on_disk, items.paths[rows])), items.digests[rows]
    lesson = Lesson(paths, digests, frozen[rows], labels[rows], weights)
    if checkpoint is None:
        run = hashlib.sha256(repr((__version__, descriptor.key, seed, list(digests))).encode())
        run.update(lesson.labels.tobytes() + (b"" if weights is None else weights.tobytes()))
        checkpoint = CachedCheckpoint(run.hexdigest())
    return adapted(descriptor, folder, lesson, seed, checkpoint)


def with_adapted(training: TrainingSet, descriptor: Descriptor, vectors: np.ndarray) -> TrainingSet:
    """With this part added, or in the place of its namesake. Settings rest on the unseen images."""
    pairs = zip(training.descriptors, training.vectors, strict=True)
    parts = {own.name: (own, values) for own, values in pairs}
    parts[descriptor.name] = replace(descriptor, width=vectors.shape[1]), vectors
    descriptors, every = map(list, zip(*parts.values(), strict=True))
    training = replace(training, descriptors=descriptors, vectors=every)
    return replace(training, validation=~training.seen)


def labels_of(training: TrainingSet, by_class: bool) -> np.ndarray:
    """A number for each image's class, or a mask of images × keywords."""
    if by_class:
        return numbered(training.items.labels)
    tags = training.items.tags
    keywords = {word for joined in tags for word in joined.split("|") if word}
    return KeywordTaxonomy().indicators(tags, sorted(keywords))


def _frozen(descriptor: Descriptor, training: TrainingSet) -> np.ndarray:
    for own, vectors in zip(training.descriptors, training.vectors, strict=True):
        is_plain = own.model and not own.is_by_product and "loss" not in own.settings
        if is_plain and (own.weights, own.size) == (descriptor.weights, descriptor.size):
            return vectors
    raise InputError(
        f"{descriptor.name} needs the same network frozen and of the same size beside it, "
        f"as in dinov2+{descriptor.name}"
    )


def _weights(
    descriptor: Descriptor, training: TrainingSet, classes: Classes | None, seed: int
) -> np.ndarray | None:
    """What an image of one class weighs as a neighbour of another's."""
    loss, measure = descriptor.settings["loss"], str(descriptor.settings["measure"])
    if loss == "cross-entropy":
        return None
    if loss not in LOSSES or not classes:
        choices = named(LOSSES) if classes else "cross-entropy, the only one for keywords"
        raise InputError(f"{descriptor.name}: the loss {loss!r} is none of {choices}")
    problem = ClassificationProblem(training, classes, Recipe(measure=measure, seed=seed))
    if loss == "nca":
        return np.ones((len(problem.trained),) * 2)
    similarity = problem.measured_similarity()
    if loss == "snca" and not np.triu(similarity, 1).any():
        raise InputError(f"{descriptor.name}: snca learns nothing where no two classes are related")
    return graded(similarity) if loss == "graded-nca" else similarity
