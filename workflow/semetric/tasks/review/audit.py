"""A model's training images laid out for review, the likeliest mislabelled first."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from semetric.dataset.items import notice
from semetric.errors import InputError, named
from semetric.model.classifier import Classifier
from semetric.model.parts import Parts
from semetric.tasks.auditing import WRONG, audit, left_out_probabilities
from semetric.tasks.copies import duplicate_sets
from semetric.tasks.review.choices import (
    EXAMPLES,
    Gallery,
    answer_of,
    classifiers,
    keyword_choices,
    training_keys,
    words_of,
)
from semetric.tasks.review.grouping import doubtful_groups, in_groups
from semetric.tasks.review.records import LABEL, Answer, Case, Review

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger


def review_audit(model: Parts, limit: int) -> Review:
    """A model of several parts shows the images of its first, audited for all of them."""
    first, gallery = model.parts[0], Gallery(model)
    training = first.training
    training.require_complete("audit")
    if not len(training):
        raise InputError("this model has no training images to review")
    cases = list(map(Case, training.items.ids, training.items.paths, training_keys(first)))
    for column, classifier in classifiers(model).items():
        _audit_values(cases, column, classifier)
    if model.tagger:
        _audit_keywords(cases, model.tagger)
    flagged = np.array([bool(case.reasons) for case in cases])
    doubts = np.array([case.strangeness for case in cases])
    sets = duplicate_sets(training.looks, list(training.items.paths), list(training.items.digests))
    # The limit cuts the unflagged images first, and among those the ones without a copy.
    unflagged_sets = np.where(flagged, 0, np.where(sets < 0, len(sets), sets) + 1)
    rows = np.lexsort((-doubts, unflagged_sets))[:limit]
    rows = rows[np.lexsort((-doubts[rows], ~flagged[rows]))]
    shown, vectors = [cases[row] for row in rows], [part[rows] for part in training.vectors]

    # Its own picture is the nearest to each. Copies do count, since they explain a flag.
    for row, near in zip(rows, training.look_alikes(vectors, EXAMPLES + 1)[0], strict=True):
        others = near[near != row][:EXAMPLES]
        cases[row].look_alikes = [gallery.place(first, other) for other in others]
    for part in [*model.parts, *model.fields.values()]:
        _illustrate(gallery, part, shown)
    looks, doubts, flagged = training.looks[rows], doubts[rows], flagged[rows]
    groups = in_groups(
        shown,
        sets[rows],
        lambda own: doubtful_groups(looks[own], training.looks, doubts[own], flagged[own], 1),
    )
    keys, tagged = set(training_keys(first)), set(training_keys(model.parts[-1]))
    notices = notice(
        sorted(tagged - keys), "training image", "with keywords but no class, not shown"
    )
    notices += notice(
        sorted(keys - tagged), "training image", "that the tagger learns from once decided"
    )
    return replace(gallery.review("audit", groups, notices), left_out=len(cases) - len(shown))


def _illustrate(gallery: Gallery, part: "Classifier | Tagger", cases: list[Case]) -> None:
    row_of = {key: row for row, key in enumerate(training_keys(part))}
    if own := [case for case in cases if case.key in row_of]:
        rows = [row_of[case.key] for case in own]
        gallery.illustrate(part, [vectors[rows] for vectors in part.training.vectors], own)


def _audit_values(cases: list[Case], column: str, classifier: Classifier) -> None:
    items = classifier.training.items
    verdicts = list(audit(classifier).set_index("id").loc[items.ids].itertuples())
    shares = left_out_probabilities(classifier) if len(np.unique(items.groups)) > 1 else None
    row_of = {name: row for row, name in enumerate(items.ids)}
    for case in cases:
        if (row := row_of.get(case.id)) is None:  # its cell for this field was empty
            case.answers.append(Answer())
            continue
        verdict, own = verdicts[row], None if shares is None else shares[row]
        # Without a flag the likeliest other class is a mere rival, and mostly wrong.
        suggested = verdict.suggested if verdict.flagged else ""
        case.answers.append(answer_of(verdict.label, suggested, classifier.labels, own))
        reason = verdict.reason
        if column != LABEL:
            reason = reason.replace("labels", f"values of {column}").replace("label", column)
        _flag(case, [reason], verdict.suspicion)


def _audit_keywords(cases: list[Case], tagger: "Tagger") -> None:
    items, tree = tagger.training.items, tagger.problem.tree
    verdicts = list(audit(tagger).set_index("id").loc[items.ids].itertuples())
    row_of = {key: row for row, key in enumerate(training_keys(tagger))}
    shares = tagger.left_out_probabilities()
    for case in cases:
        if (row := row_of.get(case.key)) is None:
            continue
        verdict, has = verdicts[row], words_of(items.tags[row])
        # The audit spells out the ancestors that a keyword implies, which is no correction.
        implied = {word for line in tree.ancestors(has) for word in line} - set(has)
        suggested = [word for word in words_of(verdict.suggested) if word not in implied]
        case.keywords, case.keyword_choices = has, keyword_choices(has, tagger, shares[row])
        case.suggested_keywords = suggested if set(suggested) != set(has) else None
        doubted = {"wrong": set(has) - set(suggested), "missing": set(suggested) - set(has)}
        reasons = [f"likely {how}: {named(sorted(own))}" for how, own in doubted.items() if own]
        if verdict.reason != WRONG or not reasons:
            reasons.insert(0, verdict.reason.replace("label", "keyword"))
        _flag(case, reasons, verdict.suspicion)


def _flag(case: Case, reasons: list[str], suspicion: float) -> None:
    case.reasons = list(dict.fromkeys(filter(None, [*case.reasons, *reasons])))
    case.strangeness = max(case.strangeness or 0, suspicion)
