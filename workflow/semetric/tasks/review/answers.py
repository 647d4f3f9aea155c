"""A model's answers for a batch, laid out for review: the most doubtful, or a random sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from semetric.dataset.items import notice
from semetric.dataset.sources.image_lists import ListedImage
from semetric.describing.describing import Batch
from semetric.model.answers import Prediction, allowed_classes
from semetric.tasks.model import Model
from semetric.tasks.review.batch import Listed, Request, cell_of
from semetric.tasks.review.choices import (
    EXAMPLES,
    Gallery,
    answer_of,
    classifiers,
    keyword_choices,
    looks_of,
)
from semetric.tasks.review.grouping import doubtful_groups
from semetric.tasks.review.records import LABEL, Case, Group, Review

FEWEST_UNKNOWN = 0.2  # of a group; the rest of an unseen class often passes for known
UNKNOWN = "unknown"


def review_answers(
    model: Model, request: Request, only: Sequence[str], precision: float | None, limit: int
) -> Review:
    """With a `precision`, the images whose every answer is accepted are left out."""
    listed, batch, answers = _answered(model, Listed.of(request, model.history.columns), only)
    unknown = np.array([bool(answer.unknown) for answer in answers])
    doubts = np.array([1 - answer.confidence + (answer.novelty or 0) for answer in answers])
    waiting = np.lexsort((-doubts, ~unknown)).tolist()
    rows, gallery = waiting[:limit], Gallery(model)
    listed = replace(listed, images=[listed.images[row] for row in rows])
    batch, groups = batch[rows], []
    cases = _cases(gallery, listed, batch, [answers[row] for row in rows], only, precision)
    if cases:
        part = model.parts[0]
        looks, known = looks_of(part, batch.of(part.training.descriptors))
        known = known if len(known) > 1 else looks
        found = doubtful_groups(looks, known, doubts[rows], unknown[rows], FEWEST_UNKNOWN)
        groups = [Group([cases[row] for row in own]) for own in found]
    review = gallery.review("answers", groups, listed.notices + _trained_on(model, cases))
    return replace(review, left_out=len(waiting) - len(rows), accepted=len(answers) - len(waiting))


def review_sample(model: Model, request: Request, only: Sequence[str], size: int) -> Review:
    """The images stay in the order of the draw, so that the first few are a random sample too."""
    every, gallery = Listed.of(request, model.history.columns), Gallery(model)
    listed, batch, answers = _answered(model, every.drawn(size), only)
    cases = _cases(gallery, listed, batch, answers, only, None)
    review = gallery.review("sample", [Group(cases)], listed.notices + _trained_on(model, cases))
    return replace(review, left_out=max(len(every.images) - size, 0))


def _answered(
    model: Model, listed: Listed, only: Sequence[str]
) -> tuple[Listed, Batch, list[Prediction]]:
    allowed_classes(model.classifier, only)  # a wrong setting should not wait for the images
    listed, batch = listed.described(model.describers, model.descriptors)
    return listed, batch, model.predict(batch, neighbours=EXAMPLES, only=only)


def _cases(
    gallery: Gallery,
    listed: Listed,
    batch: Batch,
    answers: list[Prediction],
    only: Sequence[str],
    precision: float | None,
) -> list[Case]:
    model, cases = gallery.model, listed.cases()
    if not cases:
        return []
    row_of = {name: row for row, name in enumerate(model.parts[0].training.items.ids)}
    for case, answer in zip(cases, answers, strict=True):
        case.reasons, case.strangeness = [UNKNOWN] if answer.unknown else [], answer.novelty
        case.look_alikes = [gallery.place(model.parts[0], row_of[n]) for n in answer.neighbours]
    for column, classifier in classifiers(model).items():
        allowed = allowed_classes(classifier, only) if column == LABEL else None
        votes = classifier.votes(batch.of(classifier.training.descriptors), allowed)
        for row, case in enumerate(cases):
            value, suggested = _said(column, answers[row], listed.images[row])
            case.answers.append(
                answer_of(value, suggested, classifier.labels, votes.probabilities[row])
            )
    if tagger := model.tagger:
        every = tagger.probabilities(batch.of(tagger.training.descriptors))
        threshold = tagger.keywords.threshold(precision)
        for case, shares in zip(cases, every, strict=True):
            case.keywords = tagger.labels[shares >= threshold].tolist()
            case.keyword_choices = keyword_choices(case.keywords, tagger, shares)
    for part in [*model.parts, *model.fields.values()]:
        gallery.illustrate(part, batch.of(part.training.descriptors), cases)
    return cases


def _said(column: str, answer: Prediction, image: ListedImage) -> tuple[str, str]:
    """The model's value for a column, and that of the image's table."""
    if column == LABEL:
        return answer.label, image.label
    return answer.fields[column][0], cell_of(image, column)


def _trained_on(model: Model, cases: list[Case]) -> list[str]:
    known = set(model.parts[0].training.items.paths)
    trained = [case.id for case in cases if case.path in known]
    return notice(trained, "image", "trained on already, whose labels a decision replaces")
