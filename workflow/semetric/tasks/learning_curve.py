"""What more labels would bring, judged by fitting a classifier again on fewer of its own."""

from dataclasses import dataclass, replace

import numpy as np

from semetric.model.classification_problem import ClassificationProblem
from semetric.model.classifier import Classifier
from semetric.splits import VALIDATION_FRACTION, draw_validation, has_classmates, numbered

HALVINGS = 3
FEWEST_IMAGES, MOST_IMAGES = 10, 2_000  # of one fit
MOST_SCORED = 3_000
IMAGES_FOR_DRAWS, MOST_DRAWS = 1_000, 5  # a small set is drawn from several times
NEEDIEST = 10


@dataclass(frozen=True)
class Curve:
    images: list[int]  # the last are all the training images
    accuracies: list[float]  # in percent
    neediest: list[str]  # the classes to which a further image is worth most

    @property
    def gain(self) -> float:
        """In points, from twice the images, where errors go on falling as a power of them."""
        errors = np.maximum(100 - np.array(self.accuracies), 50 / self.images[-1])
        slope = np.polyfit(np.log2(self.images[-3:]), np.log2(errors[-3:]), 1)[0]
        return float((100 - self.accuracies[-1]) * max(1 - 2**slope, 0))


def learning_curve(classifier: Classifier, groups: np.ndarray, accuracy: float) -> Curve | None:
    """It ends in the `accuracy` that the classifier has with these `groups` left out in turn.

    There is none for too few images, or where a network has learned from the labels, since its
    vectors would carry what a smaller set must not know.
    """
    training = classifier.training
    top = min(len(training) // 2, MOST_IMAGES)
    sizes = [size for n in range(HALVINGS)[::-1] if (size := top // 2**n) >= FEWEST_IMAGES]
    if not (sizes and training.complete and training.vectors) or training.seen.any():
        return None
    y, rng = numbered(training.items.labels), np.random.default_rng(0)
    judged = has_classmates(y, groups)
    _, group, members = np.unique(groups, return_inverse=True, return_counts=True)
    points: dict[int, list[tuple[int, float]]] = {}
    tried, missed = np.zeros((2, y.max() + 1))
    for _ in range(int(np.clip(IMAGES_FOR_DRAWS // top, 1, MOST_DRAWS))):
        order = rng.permutation(len(members))
        reached = np.cumsum(members[order])[order.argsort()][group]  # when a row's group is in
        scored = rng.permutation(np.flatnonzero(judged & (reached > top)))[:MOST_SCORED]
        for size in sizes:
            rows = np.flatnonzero(reached <= size)
            if len(scored) and len(set(y[rows])) > 1:
                wrong = _answers(classifier, rows, scored, rng) != training.items.labels[scored]
                points.setdefault(size, []).append((len(rows), 100 * (1 - wrong.mean())))
                if size == top:
                    np.add.at(tried, y[scored], 1)
                    np.add.at(missed, y[scored], wrong)
    if top not in points:
        return None
    images, accuracies = np.array([np.mean(points[size], axis=0) for size in sorted(points)]).T
    # Errors fall as a power of a class's images, so one more is worth their rate over that number.
    worth = (missed + 1) / (tried + 1) / np.bincount(y)
    names = np.array(sorted(set(training.items.labels)), object)
    needy = [n for n in np.argsort(-worth, kind="stable") if missed[n] or not tried[n]]
    return Curve(
        [*images.round().astype(int).tolist(), len(training)],
        [*accuracies.tolist(), accuracy],
        names[needy[: min(NEEDIEST, -(-len(names) // 2))]].tolist(),
    )


def _answers(
    classifier: Classifier, rows: np.ndarray, scored: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """The labels that a fit on `rows`, with the classifier's settings, gives to those `scored`."""
    whole = classifier.training
    items = whole.items[rows]
    held_out = draw_validation(
        numbered(items.labels), items.groups, VALIDATION_FRACTION, rng.random(len(rows))
    )
    training = replace(whole[rows], validation=held_out)
    problem = ClassificationProblem(
        training, classifier.classes, classifier.recipe, classifier.text
    )
    smaller = Classifier.fit(problem, classifier.notes.settings, classifier.fusion)
    return smaller.labels[smaller.votes([part[scored] for part in whole.vectors]).ranking[:, 0]]
