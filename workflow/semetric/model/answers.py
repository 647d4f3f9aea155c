"""A model's answer for one image."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from semetric.classification.mix import Mix
from semetric.classification.novelty import UNKNOWN_ABOVE, Novelty
from semetric.describing.describing import Batch
from semetric.errors import InputError, named, warn
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

SAME_LOOK = 1e-5


@dataclass(frozen=True)
class Prediction:
    """What a model says of one image. Fields that a model cannot give are None or empty.

    Attributes
    ----------
    label, confidence : the class, or a tagger's surest keyword, and the chance that it is right.
    neighbours : ids of the training images that look most alike.
    concept, concept_confidence : the label or, where that is unsure, a broader concept.
    tags, tag_confidences : a tagger's five surest keywords, and the chance of each.
    lineage, lineage_confidences : the label's ancestors, broadest first, down to the label itself,
        and the chance that the image is of each or of anything below it.
    novelty, unknown : the share of known-class images that look less strange, and whether that is
        above 0.95.
    keywords, keyword_confidences : the keywords that hold, however many, surest first, and the
        chance of each. A sure ancestor stands in for keywords that are each unsure.
    fields : for each of the model's fields, its value and the chance that this is right.
    accepted, fields_accepted : where a `precision` was asked for, whether the label, and each
        field's value, may be filed unseen. An unknown image never may.
    """

    label: str
    confidence: float
    neighbours: tuple[str, ...]
    concept: str | None = None
    concept_confidence: float | None = None
    tags: tuple[str, ...] = ()
    tag_confidences: tuple[float, ...] = ()
    lineage: tuple[str, ...] = ()
    lineage_confidences: tuple[float, ...] = ()
    novelty: float | None = None
    unknown: bool | None = None
    keywords: tuple[str, ...] | None = None
    keyword_confidences: tuple[float, ...] | None = None
    fields: dict[str, tuple[str, float]] = field(default_factory=dict, hash=False)
    accepted: bool | None = None
    fields_accepted: dict[str, bool] = field(default_factory=dict, hash=False)


@dataclass
class Question:
    """What is asked of every image of a batch. See `Model.predict`."""

    backoff: float | None
    neighbours: int
    precision: float | None
    allowed: np.ndarray | None  # a mask of the classes that can occur
    mix: Mix | None = None
    field_mixes: dict[str, Mix] = field(default_factory=dict)


@dataclass(frozen=True)
class Classified:
    """A classifier's answers for a batch, as arrays with a row per image."""

    places: np.ndarray  # in the learned space
    probabilities: np.ndarray
    best: np.ndarray
    alike: np.ndarray  # the training images that look most alike
    novelties: list[float] | list[None]

    @property
    def unknown(self) -> np.ndarray:
        return np.array([(novelty or 0) > UNKNOWN_ABOVE for novelty in self.novelties], bool)


def require_field_names(names: Iterable[str]) -> None:
    """Refuse a field whose columns in `predict`'s table would have the names of others."""
    # The last ones would name scores, as in `macro_accuracy`.
    taken = {"path", *Prediction.__annotations__, "macro", "top5", "backoff", "seen", "tagger"}
    for name in names:
        own = [name, f"{name}_confidence", f"{name}_accepted"]
        if clashing := [column for column in own if column in taken]:
            raise InputError(
                f"a field cannot be called {name!r}, since the answers or scores already use "
                f"{clashing[0]!r}. Give that column of your table another name"
            )
        taken.update(own)


def allowed_classes(classifier: Classifier | None, only: Sequence[str] | str) -> np.ndarray | None:
    """A label stands for that class alone, and any other concept for all classes below it."""
    if not (names := [only] if isinstance(only, str) else list(only)):
        return None
    if not classifier:
        raise InputError("only is for classifiers, and this model is a tagger")
    allowed = np.isin(classifier.labels, names)
    for name in (name for name in names if name not in classifier.labels):
        below = classifier.classes_under(name)
        if below is None or not below.any():
            raise InputError(
                f"the model has no class or concept {name!r}. Its classes: "
                + named(classifier.labels.tolist())
            )
        allowed |= below
    return allowed


def require_precision(model: Parts, precision: float | None) -> None:
    """Refuse a precision that cannot be served, and warn of a part that will accept nothing."""
    if precision is None:
        return
    if not 1 < precision <= 100:
        raise InputError(f"precision is in percent, such as 90, not {precision}")
    if model.tagger:
        model.tagger.keywords.threshold(precision)
    if not model.classifier:
        return
    if model.tagger and not model.classifier.left_out_answers:
        warn("this model is too old to say which labels are accepted. `semetric update` mends that")
        return
    for name, classifier in {"label": model.classifier, **model.fields}.items():
        if np.isinf(classifier.threshold(precision)):
            warn(
                f"no {name} is accepted: the model's left-out images do not vouch for a precision "
                f"of {precision:g}%. Ask for less, or train on more images"
            )


def answer(model: Parts, batch: Batch, question: Question) -> list[Prediction]:
    found = _classify(model.classifier, batch, question) if model.classifier else None
    if model.tagger:
        found = _tag(model.tagger, batch, question.neighbours, question.precision, found)
    assert found is not None
    for name, classifier in model.fields.items():
        found = _with_field(name, classifier, batch, question, found)
    return found


def classified(
    classifier: Classifier, batch: Batch, question: Question | None = None
) -> Classified:
    question = question or Question(None, 1, None, None)
    vectors, voter = batch.of(classifier.training.descriptors), classifier.voter
    Z, allowed = classifier.place(vectors), question.allowed
    found = voter.neighbours(Z)
    unrestricted = voter.probabilities_from(Z, found)
    probabilities = unrestricted if allowed is None else voter.probabilities_from(Z, found, allowed)
    alike, distances = classifier.look_alikes(vectors, question.neighbours)
    novelties = _strangeness(classifier.novelty, distances, voter.doubts(Z, unrestricted), batch)
    return Classified(Z, *_decided(classifier, Z, probabilities, question.mix), alike, novelties)


def _decided(
    classifier: Classifier, Z: np.ndarray, probabilities: np.ndarray, mix: Mix | None
) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities under a batch's mix, if there is one, and each row's answer."""
    voter = classifier.voter
    if mix:  # what was rare in training need not be rare here
        voter, probabilities = replace(voter, balance=0), mix(probabilities)
    return probabilities, voter.ranking(Z, probabilities)[:, 0]


def _classify(classifier: Classifier, batch: Batch, question: Question) -> list[Prediction]:
    found = classified(classifier, batch, question)
    probabilities, penalty = found.probabilities, classifier.penalty(question.backoff)
    nodes, masses = classifier.backoff.answer(probabilities, penalty)
    accepted = _accepted(classifier, probabilities, found.best, found.unknown, question.precision)
    names, answers = classifier.concepts, []
    for row, best in enumerate(found.best):
        line, below = classifier.lineage(best)
        answer = Prediction(
            label=classifier.labels[best],
            confidence=float(probabilities[row, best]),
            neighbours=tuple(classifier.training.items.ids[found.alike[row]]),
            concept=names[nodes[row]],
            concept_confidence=min(float(masses[row]), 1.0),
            lineage=line,
            lineage_confidences=tuple(np.minimum(below @ probabilities[row], 1).tolist()),
            accepted=accepted[row] if accepted else None,
        )
        answers.append(_with_novelty(answer, found.novelties[row]))
    return answers


def _tag(
    tagger: "Tagger",
    batch: Batch,
    neighbours: int,
    precision: float | None,
    classified: list[Prediction] | None,
) -> list[Prediction]:
    """The classifier's answers with tags and keywords or, without one, the tagger's own."""
    vectors, names = batch.of(tagger.training.descriptors), tagger.concepts
    scores = tagger.annotator.scores(images := tagger.problem.queries(vectors))
    probabilities = tagger.keywords.probabilities(scores)
    tags, holds = (
        tagger.tags(scores, probabilities),
        tagger.keywords.holding(probabilities, precision),
    )
    words, sure = names[tags], np.take_along_axis(probabilities, tags, axis=1)
    if classified is None:
        alike = tagger.training.items.ids[tagger.annotator.neighbours(images, neighbours)]
        plain = map(Prediction, words[:, 0], sure[:, 0].tolist(), map(tuple, alike))
        distances = tagger.training.look_alikes(vectors, 1)[1]
        strangeness = _strangeness(tagger.novelty, distances, np.empty((len(batch), 0)), batch)
        classified = list(map(_with_novelty, plain, strangeness))
    answers = []
    for row, answer in enumerate(classified):
        held = np.flatnonzero(holds[row])
        held = held[np.argsort(-probabilities[row, held], kind="stable")]
        answers.append(
            replace(
                answer,
                tags=tuple(words[row]),
                tag_confidences=tuple(sure[row].tolist()),
                keywords=tuple(names[held]),
                keyword_confidences=tuple(probabilities[row, held].tolist()),
            )
        )
    return answers


def _with_field(
    name: str, classifier: Classifier, batch: Batch, question: Question, answers: list[Prediction]
) -> list[Prediction]:
    Z = classifier.place(batch.of(classifier.training.descriptors))
    mix, unknown = question.field_mixes.get(name), np.array([bool(a.unknown) for a in answers])
    probabilities, best = _decided(classifier, Z, classifier.voter.probabilities(Z), mix)
    accepted = _accepted(classifier, probabilities, best, unknown, question.precision)
    return [
        replace(
            answer,
            fields=answer.fields | {name: (classifier.labels[own], float(probabilities[row, own]))},
            fields_accepted=answer.fields_accepted | ({name: accepted[row]} if accepted else {}),
        )
        for row, (answer, own) in enumerate(zip(answers, best, strict=True))
    ]


def _accepted(
    classifier: Classifier,
    probabilities: np.ndarray,
    best: np.ndarray,
    unknown: np.ndarray,
    precision: float | None,
) -> list[bool]:
    """It is empty where no precision was asked for, or the model is too old for one."""
    if precision is None or not classifier.left_out_answers:
        return []
    confidences = probabilities[np.arange(len(best)), best]
    return (classifier.accepts(best, confidences, precision) & ~unknown).tolist()


def _strangeness(
    novelty: Novelty | None, distances: np.ndarray, doubts: np.ndarray, batch: Batch
) -> list[float] | list[None]:
    if not novelty:
        return [None] * len(batch)
    # A descriptor can make much of nothing, so a blank picture is told by its pixels.
    shows_nothing = batch.blank & (distances[:, 0] > SAME_LOOK)
    return np.where(shows_nothing, 1, novelty(np.hstack([distances[:, :1], doubts]))).tolist()


def _with_novelty(answer: Prediction, novelty: float | None) -> Prediction:
    return (
        answer
        if novelty is None
        else replace(answer, novelty=novelty, unknown=novelty > UNKNOWN_ABOVE)
    )
