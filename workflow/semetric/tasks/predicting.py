"""Answers for the images of a batch, which may arrive a few at a time."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from semetric.blocks import row_blocks
from semetric.classification.mix import Mix
from semetric.describing.describing import Batch
from semetric.errors import InputError
from semetric.model import answers
from semetric.model.answers import Prediction, Question
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.splits import independent_count

BYTES_PER_CHANCE = 48  # of one image and label, in all the arrays that an answer goes through


def predictions(
    model: Parts,
    batches: Iterable[Batch],
    backoff: float | None = None,
    neighbours: int = 3,
    only: Sequence[str] | str = (),
    precision: float | None = None,
    mix: str = "training",
) -> Iterator[tuple[str, Prediction]]:
    """Each image's name and answer. A wrong setting is refused before any batch is asked for."""
    if backoff is not None and not 1 < backoff <= 100:
        raise InputError(f"backoff is an accuracy in percent, such as 90, not {backoff}")
    if neighbours < 1:
        raise InputError(f"neighbours must be 1 or more, not {neighbours}")
    if mix not in ("training", "batch"):
        raise InputError(f"mix must be 'training' or 'batch', not {mix!r}")
    if mix == "batch" and not model.classifier:
        raise InputError("a batch's mix is one of classes, and this model is a tagger")
    answers.require_precision(model, precision)
    allowed = answers.allowed_classes(model.classifier, only)
    question, blocks = Question(backoff, neighbours, precision, allowed), blocks_of(model, batches)
    if mix == "batch" and model.classifier and (blocks := list(blocks)):
        question.mix = _mix(model.classifier, blocks, allowed)
        question.field_mixes = {name: _mix(own, blocks) for name, own in model.fields.items()}
    for block in blocks:
        yield from zip(block.names, answers.answer(model, block, question), strict=True)


def blocks_of(model: Parts, batches: Iterable[Batch]) -> Iterable[Batch]:
    """The same images, few enough at a time for their answers to fit in memory."""
    row_bytes = BYTES_PER_CHANCE * sum(len(part.labels) for part in model.parts)
    for batch in batches:
        for rows in row_blocks(len(batch), row_bytes):
            yield batch[range(rows.start, rows.stop)]


def mix_of(classifier: Classifier, probabilities: np.ndarray) -> Mix:
    """The mix of a batch to which the classifier gives these probabilities."""
    sizes, left_out = classifier.voter.sizes, classifier.left_out_answers
    usual = sizes / sizes.sum()
    if left_out:
        usual = (len(left_out.rows) * left_out.mix + usual) / (len(left_out.rows) + 1)
    return Mix.of(probabilities, usual, independent_images(classifier))


def independent_images(classifier: Classifier) -> float:
    """What its training images are worth, where those of a group stand or fall together."""
    images, left_out = classifier.voter.sizes.sum(), classifier.left_out_answers
    if not left_out or not len(left_out.rows):
        return images
    return images * independent_count(left_out.groups) / len(left_out.rows)


def _mix(classifier: Classifier, blocks: Iterable[Batch], allowed: np.ndarray | None = None) -> Mix:
    places = (classifier.place(block.of(classifier.training.descriptors)) for block in blocks)
    probabilities = [classifier.voter.probabilities(Z, allowed).astype(np.float32) for Z in places]
    return mix_of(classifier, np.concatenate(probabilities))
