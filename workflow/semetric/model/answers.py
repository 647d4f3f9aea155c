"""A model's answer for one image."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from semetric.model.classifier import Classifier
from semetric.model.describing import Batch

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger


@dataclass(frozen=True)
class Prediction:
    """What a model says of one image. Fields that a model cannot give are None or empty.

    Attributes
    ----------
    label, confidence : the class, or a tagger's surest keyword, and the chance that it is right.
    neighbours : ids of the training images that look most alike.
    concept, concept_confidence : the label or, where that is unsure, a broader concept.
    tags, tag_confidences : a tagger's five surest keywords, and the chance of each.
    """

    label: str
    confidence: float
    neighbours: tuple[str, ...]
    concept: str | None = None
    concept_confidence: float | None = None
    tags: tuple[str, ...] = ()
    tag_confidences: tuple[float, ...] = ()


def classify(
    classifier: Classifier, batch: Batch, backoff: float | None, neighbours: int
) -> list[Prediction]:
    vectors = batch.of(classifier.training.descriptors)
    votes, labels = classifier.votes(vectors), classifier.labels
    nodes, masses = classifier.backoff.answer(votes.probabilities, classifier.penalty(backoff))
    concepts = classifier.taxonomy.plain_names(classifier.classes.labels.tolist())
    alike = classifier.training.items.ids[classifier.look_alikes(vectors, neighbours)]
    return [
        Prediction(
            labels[best],
            float(votes.probabilities[row, best]),
            tuple(alike[row]),
            concepts[nodes[row]],
            min(float(masses[row]), 1.0),
        )
        for row, best in enumerate(votes.ranking[:, 0])
    ]


def tag(
    tagger: "Tagger", batch: Batch, neighbours: int, classified: list[Prediction] | None
) -> list[Prediction]:
    """The classifier's answers with tags or, without a classifier, the tagger's own."""
    images = tagger.problem.queries(batch.of(tagger.training.descriptors))
    words, chances = tagger.tags(images)
    if classified is None:
        alike = tagger.training.items.ids[tagger.annotator.neighbours(images, neighbours)]
        classified = list(map(Prediction, words[:, 0], chances[:, 0].tolist(), map(tuple, alike)))
    return [
        replace(answer, tags=tuple(tags), tag_confidences=tuple(sure))
        for answer, tags, sure in zip(classified, words, chances.tolist(), strict=True)
    ]
