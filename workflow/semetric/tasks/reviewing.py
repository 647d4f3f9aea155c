"""A batch of answers, or the audit, laid out for review."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from semetric.dataset.items import Item, notice
from semetric.dataset.sources.listing import list_unlabelled
from semetric.dataset.taxonomy_files.source import other_concepts
from semetric.describing.describing import Batch, Vectors
from semetric.errors import InputError, counted, listed, named
from semetric.model.answers import allowed_classes
from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.tasks.auditing import audit, left_out_probabilities
from semetric.tasks.collections import TABLE_SUFFIXES, read_collection
from semetric.tasks.grouping import doubtful_groups
from semetric.tasks.model import Model
from semetric.tasks.review import Case, Choice, LookAlike, Review

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

RIVALS, OTHER_KEYWORDS, LOOK_ALIKES = 4, 5, 3
FEWEST_UNKNOWN = 0.2  # of a group; the rest of an unseen class often passes for known
UNKNOWN = "unknown"


def review_batch(
    model: Model, data: Sequence[str], embeddings: Vectors, only: Sequence[str], limit: int
) -> Review:
    """`data` holds images and folders, or one manifest. Without it, the vectors are the batch."""
    allowed = allowed_classes(model.classifier, only)
    batch, cases, notices = _read(model, data, embeddings)
    answers = model.predict(batch, neighbours=LOOK_ALIKES, only=only)
    unknown = np.array([bool(answer.unknown) for answer in answers])
    doubts = np.array([1 - answer.confidence + (answer.novelty or 0) for answer in answers])
    rows = np.lexsort((-doubts, ~unknown))[:limit].tolist()
    batch, answers, shown = batch[rows], [answers[r] for r in rows], [cases[r] for r in rows]

    training = model.parts[0].training
    row_of = {name: row for row, name in enumerate(training.items.ids)}
    for n, answer in enumerate(answers):
        shown[n] = replace(
            shown[n],
            reason=UNKNOWN if answer.unknown else "",
            strangeness=answer.novelty,
            look_alikes=[_look_alike(model, row_of[name]) for name in answer.neighbours],
        )
    if classifier := model.classifier:
        probabilities = classifier.votes(batch.of(training.descriptors), allowed).probabilities
        for n, answer in enumerate(answers):
            shown[n] = _classified(shown[n], answer.label, classifier.labels, probabilities[n])
    if tagger := model.tagger:
        for n, own in enumerate(tagger.probabilities(batch.of(tagger.training.descriptors))):
            holding = tagger.labels[own >= tagger.keywords.threshold()].tolist()
            shown[n] = _tagged(shown[n], holding, tagger, own)

    looks, known = _looks(model, batch)
    known = known if len(known) > 1 else looks
    groups = doubtful_groups(looks, known, doubts[rows], unknown[rows], FEWEST_UNKNOWN)
    return _review(model, False, shown, groups, len(cases) - len(shown), notices)


def review_audit(model: Model, limit: int) -> Review:
    """A model with classes and keywords shows the classifier's images, audited for both."""
    training = model.parts[0].training
    training.require_complete("audit")
    if not len(training):
        raise InputError("this model has no training images to review")
    items = training.items
    cases = list(map(Case, items.ids, items.paths, _keys(training)))
    if model.classifier:
        cases = _with_class_audit(cases, model.classifier)
    if model.tagger:
        cases = _with_keyword_audit(cases, model.tagger)
    flagged = np.array([bool(case.reason) for case in cases])
    doubts = np.array([case.strangeness for case in cases])
    rows = np.lexsort((-doubts, ~flagged))[:limit]

    # Its own picture is the nearest to each. Copies do count, since they explain a flag.
    alike = training.look_alikes([vectors[rows] for vectors in training.vectors], LOOK_ALIKES + 1)
    shown = []
    for row, near in zip(rows, alike[0], strict=True):
        others = [_look_alike(model, other) for other in near if other != row]
        shown.append(replace(cases[row], look_alikes=others[:LOOK_ALIKES]))
    groups = doubtful_groups(training.looks[rows], training.looks, doubts[rows], flagged[rows], 1)
    only_tagged = set(_keys(model.parts[-1].training)) - set(_keys(training))
    notices = notice(sorted(only_tagged), "training image", "with keywords but no class, not shown")
    untagged = sorted(set(_keys(training)) - set(_keys(model.parts[-1].training)))
    notices += notice(untagged, "training image", "that the tagger learns from once decided")
    return _review(model, True, shown, groups, len(cases) - len(shown), notices)


def _read(
    model: Model, data: Sequence[str], embeddings: Vectors
) -> tuple[Batch, list[Case], list[str]]:
    """The readable images, each once, and notices."""
    unreadable: list[str] = []
    given = data[0] if len(data) == 1 else data
    batch, paths = read_collection(model, given or embeddings, embeddings, unreadable)
    notices = []
    if unreadable:
        heading = f"{counted(len(unreadable), 'unreadable image')}, not shown:"
        notices.append(listed(heading, sorted(unreadable)))
    if not batch:
        raise InputError("\n".join(["no image to review", *notices]))
    paths = list(map(os.path.abspath, paths))
    # `update` joins imported vectors by the name in the CSV, so that has to stay the id.
    keys = batch.names if embeddings else paths
    if embeddings and any(d.name not in embeddings for d in model.descriptors):
        notices.append(
            "the CSV names images by the ids of their vectors: before the update, move it to the "
            "folder that those paths start from"
        )
    is_manifest = isinstance(given, str) and given.lower().endswith(TABLE_SUFFIXES)
    item_of = {item.id: item for item in list_unlabelled(data[0]).items} if is_manifest else {}
    rows, cases = list({key: row for row, key in enumerate(keys)}.values()), []
    for row in rows:
        name = batch.names[row]
        item = item_of.get(name, Item(name, paths[row]))
        label = item.label if model.classifier else ""
        cases.append(Case(name, paths[row], keys[row], suggested=label, group=item.group))
    known = set(model.parts[0].training.items.paths)
    trained = [case.id for case in cases if case.path in known]
    notices += notice(trained, "image", "trained on already, whose labels a decision replaces")
    return batch[rows], cases, notices


def _with_class_audit(cases: list[Case], classifier: Classifier) -> list[Case]:
    items = classifier.training.items
    found = audit(classifier).set_index("id").loc[items.ids].itertuples()
    probabilities = left_out_probabilities(classifier) if len(np.unique(items.groups)) > 1 else None
    audited = []
    for n, (case, row) in enumerate(zip(cases, found, strict=True)):
        # Without a flag the likeliest other class is a mere rival, and mostly wrong.
        suggested = row.suggested if row.flagged else ""
        case = replace(case, suggested=suggested, reason=row.reason, strangeness=row.suspicion)
        own = None if probabilities is None else probabilities[n]
        audited.append(_classified(case, row.label, classifier.labels, own))
    return audited


def _with_keyword_audit(cases: list[Case], tagger: "Tagger") -> list[Case]:
    items, tree = tagger.training.items, tagger.problem.tree
    found = list(audit(tagger).set_index("id").loc[items.ids].itertuples())
    row_of = {key: row for row, key in enumerate(_keys(tagger.training))}
    probabilities = tagger.left_out_probabilities()

    def audited(case: Case) -> Case:
        if (row := row_of.get(case.key)) is None:
            return case
        verdict, has = found[row], _words(items.tags[row])
        # The audit spells out the ancestors that a keyword implies, which is no correction.
        implied = {word for line in tree.ancestors(has) for word in line} - set(has)
        suggested = [word for word in _words(verdict.suggested) if word not in implied]
        reason = verdict.reason.replace("label", "keyword") if case.answer else verdict.reason
        return replace(
            _tagged(case, has, tagger, probabilities[row]),
            suggested_keywords=suggested if set(suggested) != set(has) else None,
            reason=case.reason or reason,
            strangeness=max(case.strangeness or 0, verdict.suspicion),
        )

    return list(map(audited, cases))


def _classified(
    case: Case, label: str, labels: np.ndarray, probabilities: np.ndarray | None
) -> Case:
    """A suggestion is the first rival."""
    probability_of = (
        {} if probabilities is None else dict(zip(labels, probabilities.tolist(), strict=True))
    )
    suggested = "" if case.suggested == label else case.suggested
    likely = sorted(probability_of, key=lambda name: -probability_of[name])[: RIVALS + 1]
    names = dict.fromkeys([suggested, *(name for name in likely if probability_of[name] > 0)])
    rivals = [Choice(name, probability_of.get(name)) for name in names if name not in ("", label)]
    answer = Choice(label, probability_of.get(label))
    return replace(case, answer=answer, rivals=rivals[:RIVALS], suggested=suggested)


def _tagged(case: Case, keywords: list[str], tagger: "Tagger", probabilities: np.ndarray) -> Case:
    words = tagger.problem.vocabulary
    order = np.argsort(-probabilities, kind="stable").tolist()
    own = [n for n in order if words[n] in keywords]
    others = [n for n in order[: len(own) + OTHER_KEYWORDS] if n not in own][:OTHER_KEYWORDS]
    choices = [Choice(words[n], float(probabilities[n])) for n in own + others]
    return replace(case, keywords=keywords, keyword_choices=choices)


def _looks(model: Model, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """Of the batch and of the training images, or else their places in the learned space."""
    training = model.parts[0].training
    vectors = batch.of(training.descriptors)
    if model.classifier and not (training.complete and len(training)):
        return model.classifier.place(vectors), model.classifier.voter.reference
    return training.look(vectors), training.looks


def _look_alike(model: Model, row: int) -> LookAlike:
    items = model.parts[0].training.items
    label = items.labels[row] if model.classifier else ", ".join(_words(items.tags[row]))
    return LookAlike(items.ids[row], items.paths[row], label)


def _keys(training: TrainingSet) -> list[str]:
    return [
        path or name for path, name in zip(training.items.paths, training.items.ids, strict=True)
    ]


def _words(joined: str) -> list[str]:
    return [word for word in joined.split("|") if word]


def _review(
    model: Model,
    is_audit: bool,
    cases: list[Case],
    groups: list[np.ndarray],
    left_out: int,
    notices: list[str],
) -> Review:
    classifier, tagger = model.classifier, model.tagger
    classes = classifier.labels.tolist() if classifier else []
    taxonomy_source = classifier.classes.taxonomy_source if classifier else None
    taxonomy_source = taxonomy_source or (tagger.problem.tree.taxonomy_source if tagger else None)
    if not (can_update := model.parts[0].training.complete):
        notices.append(
            "this model comes from format 1, so it flags no unknown images, and `semetric update` "
            "refuses it. Make it again with `semetric fit` or `semetric run`, and update that one"
        )
    if padded := [name for name in classes if name != name.strip()]:
        notices.append(f"a CSV cannot keep the outer spaces of the classes {named(padded)}")
    return Review(
        is_audit=is_audit,
        groups=[[cases[row] for row in rows] for rows in groups],
        left_out=left_out,
        classes=classes,
        keywords=tagger.labels.tolist() if tagger else [],
        concepts=other_concepts(taxonomy_source) if taxonomy_source else [],
        notices=notices,
        can_update=can_update,
    )
