"""A model's answers for a batch, laid out for review: the most doubtful, or a random sample."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semetric.dataset.items import notice
from semetric.dataset.sources.image_lists import ListedImage
from semetric.describing.describing import Batch
from semetric.model.answers import Prediction, allowed_classes
from semetric.model.parts import Parts
from semetric.tasks.drift import strangeness_notices
from semetric.tasks.predicting import predictions
from semetric.tasks.review.batch import Request, copies_among, drawn
from semetric.tasks.review.choices import (
    EXAMPLES,
    Gallery,
    answer_of,
    classifiers,
    keyword_choices,
    looks_of,
)
from semetric.tasks.review.grouping import doubtful_groups, in_groups
from semetric.tasks.review.records import LABEL, Case, Group, Review

FEWEST_UNKNOWN = 0.2  # of a group; the rest of an unseen class often passes for known
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Answered:
    """A batch of images with the model's answers, and the settings that those are for."""

    model: Parts
    request: Request
    only: Sequence[str]
    precision: float | None
    images: list[ListedImage]
    batch: Batch
    answers: list[Prediction]
    notices: list[str]

    @classmethod
    def of(
        cls,
        model: Parts,
        request: Request,
        images: list[ListedImage],
        only: Sequence[str],
        precision: float | None = None,
    ) -> "Answered":
        described = []

        def batches() -> Iterator[Batch]:  # so a wrong setting does not wait for the images
            described.append(request.described(images, model.describers, model.descriptors))
            yield described[0][1]

        found = predictions(model, batches(), neighbours=EXAMPLES, only=only, precision=precision)
        answers = [answer for _, answer in found]
        readable, batch, notices = described[0]
        known = set(model.parts[0].training.items.paths)
        trained = [image.id for image in readable if os.path.abspath(image.path) in known]
        notices += notice(trained, "image", "trained on already, whose labels a decision replaces")
        notices += strangeness_notices(model, (answer.novelty for answer in answers))
        return cls(model, request, only, precision, readable, batch, answers, notices)

    def __getitem__(self, rows: list[int]) -> "Answered":
        images, answers = [self.images[row] for row in rows], [self.answers[row] for row in rows]
        return replace(self, images=images, batch=self.batch[rows], answers=answers)

    def cases(self, gallery: Gallery) -> list[Case]:
        model, cases = self.model, list(map(self.request.case, self.images))
        row_of = {name: row for row, name in enumerate(model.parts[0].training.items.ids)}
        for case, answer in zip(cases, self.answers, strict=True):
            case.reasons, case.strangeness = [UNKNOWN] if answer.unknown else [], answer.novelty
            case.look_alikes = [gallery.place(model.parts[0], row_of[n]) for n in answer.neighbours]
        for column, classifier in classifiers(model).items():
            allowed = allowed_classes(classifier, self.only) if column == LABEL else None
            votes = classifier.votes(self.batch.of(classifier.training.descriptors), allowed)
            for row, case in enumerate(cases):
                value, suggested, accepted = _said(column, self.answers[row], self.images[row])
                offered = answer_of(value, suggested, classifier.labels, votes.probabilities[row])
                case.answers.append(replace(offered, unsure=accepted is False))
        if tagger := model.tagger:
            every = tagger.probabilities(self.batch.of(tagger.training.descriptors))
            threshold = tagger.keywords.threshold(self.precision)
            for case, shares in zip(cases, every, strict=True):
                case.keywords = tagger.labels[shares >= threshold].tolist()
                case.keyword_choices = keyword_choices(case.keywords, tagger, shares)
        for part in [*model.parts, *model.fields.values()]:
            gallery.illustrate(part, self.batch.of(part.training.descriptors), cases)
        return cases


def review_answers(
    model: Parts, request: Request, only: Sequence[str], precision: float | None, limit: int
) -> Review:
    """With a `precision`, the images whose label and fields are all accepted are left out."""
    every = Answered.of(model, request, request.images(model), only, precision)
    unknown = np.array([bool(answer.unknown) for answer in every.answers])
    doubts = np.array([1 - answer.confidence + (answer.novelty or 0) for answer in every.answers])
    accepted = [a.accepted and all(a.fields_accepted.values()) for a in every.answers]
    waiting = [row for row in np.lexsort((-doubts, ~unknown)).tolist() if not accepted[row]]
    rows, gallery, groups = waiting[:limit], Gallery(model), []
    if rows:
        shown, part = every[rows], model.parts[0]
        looks, known = looks_of(part, shown.batch.of(part.training.descriptors))
        known = known if len(known) > 1 else looks
        cases, doubts, unknown = shown.cases(gallery), doubts[rows], unknown[rows]
        groups = in_groups(
            cases,
            copies_among(cases, looks, shown.batch),
            lambda own: doubtful_groups(
                looks[own], known, doubts[own], unknown[own], FEWEST_UNKNOWN
            ),
        )
    review = gallery.review("answers", groups, every.notices)
    return replace(review, left_out=len(waiting) - len(rows), accepted=len(accepted) - len(waiting))


def review_sample(model: Parts, request: Request, only: Sequence[str], size: int) -> Review:
    """The images stay in the order of the draw, so that the first few are a random sample too."""
    images, gallery = request.images(model), Gallery(model)
    sample = Answered.of(model, request, drawn(images, size), only)
    review = gallery.review("sample", [Group(sample.cases(gallery))], sample.notices)
    return replace(review, left_out=max(len(images) - size, 0))


def _said(column: str, answer: Prediction, image: ListedImage) -> tuple[str, str, bool | None]:
    """The model's value for a column, that of the image's table, and whether it is accepted."""
    if column == LABEL:
        return answer.label, image.label, answer.accepted
    cells = {heading.lower(): cell for heading, cell in image.cells.items()}
    return (
        answer.fields[column][0],
        cells.get(column.lower(), ""),
        answer.fields_accepted.get(column),
    )
