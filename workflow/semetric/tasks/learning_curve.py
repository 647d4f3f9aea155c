"""What more labels would bring, judged by fitting a classifier again on fewer of its own."""

from dataclasses import dataclass, replace

import numpy as np

from semetric.model.classifier import Classifier
from semetric.splits import VALIDATION_FRACTION, draw_validation, numbered

HALVINGS = 3
FEWEST_IMAGES, MOST_IMAGES = 10, 2_000  # of one fit
FEWEST_SCORED, MOST_SCORED = 20, 3_000
IMAGES_FOR_DRAWS, MOST_DRAWS = 1_000, 4  # a small set is drawn from several times
NEEDIEST = 10


@dataclass(frozen=True)
class Curve:
    images: list[int]  # the last are all the training images
    accuracies: list[float]  # in percent

    @property
    def gain(self) -> float:
        """In points, from twice the images, where errors go on falling as a power of them."""
        errors = np.maximum(100 - np.array(self.accuracies), 50 / self.images[-1])
        slope = np.polyfit(np.log2(self.images[-3:]), np.log2(errors[-3:]), 1)[0]
        return float((100 - self.accuracies[-1]) * max(1 - 2**slope, 0))


def learning_curve(classifier: Classifier) -> Curve | None:
    """It ends in the left-out accuracy that the classifier's confidences rest on.

    There is none for too few images, or where a network has learned from the labels, since its
    vectors would carry what a smaller set must not know.
    """
    training, left_out = classifier.training, classifier.left_out_answers
    top = min(len(training) // 2, MOST_IMAGES)
    sizes = [size for n in range(HALVINGS)[::-1] if (size := top // 2**n) >= FEWEST_IMAGES]
    if not (sizes and left_out and len(left_out.rows) >= FEWEST_SCORED) or training.seen.any():
        return None
    labels, rng = training.items.labels, np.random.default_rng(0)
    groups = training.look_alike_groups(labels) if classifier.rests_apart else training.items.groups
    _, group, members = np.unique(groups, return_inverse=True, return_counts=True)
    points: dict[int, list[tuple[int, float]]] = {}
    for _ in range(int(np.clip(IMAGES_FOR_DRAWS // top, 1, MOST_DRAWS))):
        order = rng.permutation(len(members))
        reached = np.cumsum(members[order])[order.argsort()][group]  # once a row's group is in
        outside = np.flatnonzero(reached[left_out.rows] > top)
        if not len(scored := rng.permutation(outside)[:MOST_SCORED]):
            continue
        rows = left_out.rows[scored]
        # Measured against the whole set's answers for the same images, a point is less noisy.
        luck = left_out.right[scored].mean() - left_out.right.mean()
        for size in (size for size in sizes if len(set(labels[reached <= size])) > 1):
            smaller = _fitted_on(classifier, reached <= size, rng)
            answers = smaller.votes([part[rows] for part in training.vectors]).ranking[:, 0]
            right = np.clip(np.mean(smaller.labels[answers] == labels[rows]) - luck, 0, 1)
            points.setdefault(size, []).append((len(smaller.training), 100 * right))
    if not points:
        return None
    images, accuracies = np.array([np.mean(points[size], axis=0) for size in sorted(points)]).T
    return Curve(
        [*images.round().astype(int).tolist(), len(training)],
        [*accuracies.tolist(), 100 * float(left_out.right.mean())],
    )


def _fitted_on(classifier: Classifier, rows: np.ndarray, rng: np.random.Generator) -> Classifier:
    """The validation images are drawn anew, since each class must keep one to learn from."""
    training = classifier.training[rows]
    y, groups = numbered(training.items.labels), training.items.groups
    validation = draw_validation(y, groups, VALIDATION_FRACTION, rng.random(len(y)))
    return replace(classifier, training=replace(training, validation=validation)).refitted()


def neediest_classes(classifier: Classifier) -> list[str]:
    """Those to which a further image is worth most. A class without a mistake needs none."""
    if not (left_out := classifier.left_out_answers):
        return []
    y, sizes = classifier.voter.y[left_out.rows], classifier.voter.sizes
    tried, missed = (np.bincount(own, minlength=len(sizes)) for own in (y, y[~left_out.right]))
    # A class's errors fall as a power of its images, so one more is worth their rate over those.
    worth = (missed + 1) / (tried + 1) / sizes
    needy = [n for n in np.argsort(-worth, kind="stable") if missed[n] or not tried[n]]
    return classifier.labels[needy[: min(NEEDIEST, -(-len(sizes) // 2))]].tolist()
