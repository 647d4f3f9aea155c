"""Whether an update helped, as far as the two models' training images can tell.

Each model's promise rests on its own images and labels, so the two promises cannot be compared:
wrong labels that agree with the model raise one, and a hard new class lowers it.
"""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from semetric.dataset.columns import Columns
from semetric.errors import counted
from semetric.evaluation.intervals import Interval, paired_interval, resampled_interval
from semetric.model.classifier import Classifier
from semetric.model.history import History
from semetric.model.parts import Parts

if TYPE_CHECKING:  # a classifier need not load numba
    from semetric.model.tagger import Tagger

FEWEST_COMPARED = 10  # images


def comparison(old: Parts, new: Parts, old_path: str, new_path: str) -> list[str]:
    """Sentences to follow the new model's promise."""
    lines = []
    if old.classifier and new.classifier:
        lines += _of_classifiers(old.classifier, new.classifier, new.history)
    if old.tagger and new.tagger:
        lines += _of_taggers(old.tagger, new.tagger, new.history)
    return [
        *lines,
        "A promise takes the model's own labels for the truth, so it cannot show whether new "
        "labels are right, nor rank two models: labels accepted unchecked raise it, and a hard "
        "new class lowers it. To rank them, run this on checked images that neither has seen: "
        f"semetric evaluate {new_path} CHECKED --against {old_path}",
    ]


def _of_classifiers(old: Classifier, new: Classifier, history: History) -> list[str]:
    then, now = old.left_out_answers, new.left_out_answers
    if then and now and old.rests_apart == new.rests_apart:
        sides = [(then.rows, then.answers), (now.rows, now.answers)]
    else:  # both must leave their images out in the same way
        fits = (own if own.left_out else own.refitted() for own in (old, new))
        sides = [(own.rows, own.votes.ranking[:, 0]) for fit in fits if (own := fit.left_out)]
    (old_rows, old_answers), (new_rows, new_answers) = sides
    names = np.array([history.current(label) for label in old.labels], object)
    before, after = old.training.items[old_rows], new.training.items[new_rows]
    first, second = _shared(before, after, map(history.current, before.labels), after.labels)
    if len(first) < FEWEST_COMPARED:
        return []
    truth = after.labels[second]
    was, is_now = names[old_answers[first]] == truth, new.labels[new_answers[second]] == truth
    groups = now.groups[second] if now and len(now.rows) == len(after) else after.groups[second]
    gain = paired_interval(groups, 100.0 * is_now - 100.0 * was)
    sentence = _sentence(len(first), "label", "accuracy", 100 * was.mean(), gain)
    if taken := 100 * (was & ~np.isin(new.labels, names)[new_answers[second]]).mean():
        sentence += f" {taken:.1f} points are lost to new classes, as is usual with more classes."
    return [sentence]


def _of_taggers(old: "Tagger", new: "Tagger", history: History) -> list[str]:
    """Over the keywords that both have."""
    names = [history.current(word, "tags") for word in old.labels]
    words = sorted({*names} & {*new.labels})
    sides = []
    for tagger, own in ((old, names), (new, new.labels)):
        stands_for = np.array(own, object)[:, None] == np.array(words, object)
        rows = np.flatnonzero(~tagger.training.seen)
        left_out = tagger.annotator.scores(tagger.problem.corpus.images[rows])
        found = tagger.assess(left_out, tagger.training.items[rows])
        truth, given = (m.astype(float) @ stands_for > 0 for m in (found.truth, found.keywords))
        sides.append((tagger.training.items[rows], truth, given))
    (before, old_truth, old_given), (after, new_truth, new_given) = sides
    first, second = _shared(before, after, map(bytes, old_truth), map(bytes, new_truth))
    if len(first) < FEWEST_COMPARED or not words:
        return []
    truth = new_truth[second]

    def micro_f1(given: np.ndarray, weights: np.ndarray) -> np.ndarray:
        hits, total = (truth & given).sum(axis=1), truth.sum(axis=1) + given.sum(axis=1)
        return 200 * (weights @ hits) / np.maximum(weights @ total, 1)

    was, is_now = old_given[first], new_given[second]
    gain = resampled_interval(
        after.groups[second], lambda w: micro_f1(is_now, w) - micro_f1(was, w)
    )
    score = float(micro_f1(was, np.ones(len(truth))))
    return [_sentence(len(first), "keywords", "micro F1", score, gain)]


def _shared(
    before: Columns, after: Columns, old_labels: Iterable[Hashable], new_labels: Iterable[Hashable]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows, in each, of the images that both have with the same label."""
    row_of = {
        key: n for n, key in enumerate(zip(before.ids, before.digests, old_labels, strict=True))
    }
    keys = zip(after.ids, after.digests, new_labels, strict=True)
    pairs = np.array([(row_of[key], n) for n, key in enumerate(keys) if key in row_of], int)
    return pairs.reshape(-1, 2)[:, 0], pairs.reshape(-1, 2)[:, 1]


def _sentence(images: int, what: str, score: str, was: float, gain: Interval) -> str:
    verdict = "better" if gain.low > 0 else "worse" if gain.high < 0 else "no clear difference"
    return (
        f"On the {counted(images, 'image')} that both models have with the same {what}, the "
        f"left-out {score} goes from {was:.1f}% to {was + gain.value:.1f}%: {verdict} "
        f"({gain.value:+.1f} points, 95% interval {gain.low:+.1f} to {gain.high:+.1f})."
    )
