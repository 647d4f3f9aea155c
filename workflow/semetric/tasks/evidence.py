"""What an answer rests on: its rivals' chances, and the nearest training images of each."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from semetric.model.classifier import Classifier
from semetric.model.training_set import TrainingSet
from semetric.neighbours import nearest

EXAMPLES = 3


@dataclass(frozen=True)
class Ground:
    label: int
    probability: float | None = None
    votes: int | None = None  # where neighbours vote
    examples: Sequence[int] = ()  # the nearest training images with this label


def class_grounds(
    classifier: Classifier,
    vectors: Sequence[np.ndarray],
    groups: np.ndarray,
    grounds: list[list[Ground]],
    unseen: bool,
) -> list[list[Ground]]:
    """These grounds in full. The model's chances and votes say nothing of images it has seen."""
    voter, Z = classifier.voter, classifier.place(vectors)
    given = classifier.trained[voter.y]
    if unseen:
        probabilities = np.zeros((len(Z), len(classifier.classes.labels)))
        probabilities[:, classifier.trained] = voter(Z).probabilities
        voters = given[nearest(Z, voter.reference, voter.k)[0]] if voter.searches else None

        def weighed(row: int, own: list[Ground]) -> list[Ground]:
            labels = dict.fromkeys(
                [*(ground.label for ground in own), int(probabilities[row].argmax())]
            )
            votes = [None if voters is None else int(sum(voters[row] == n)) for n in labels]
            return list(map(Ground, labels, probabilities[row, list(labels)].tolist(), votes))

        grounds = [weighed(row, own) for row, own in enumerate(grounds)]
    space = (Z, voter.reference.__getitem__) if voter.searches else None
    return with_examples(grounds, classifier.training, vectors, groups, given.__eq__, space)


def with_examples(
    grounds: list[list[Ground]],
    training: TrainingSet,
    vectors: Sequence[np.ndarray],
    groups: np.ndarray,
    carriers: Callable[[int], np.ndarray],
    space: tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]] | None = None,
) -> list[list[Ground]]:
    """Nearest by look, or in a `space`: the images' places there, and training rows' places.

    `carriers` masks the training images with a label. An image's own group is passed over.
    """
    asking, examples = defaultdict(list), {}
    for row, own in enumerate(grounds):
        for ground in own:
            asking[ground.label].append(row)
    for label, rows in asking.items():
        if not len(members := np.flatnonzero(carriers(label))):
            continue
        if space:
            sides = space[0][rows], space[1](members)
        else:
            queries = training.look([part[rows] for part in vectors])
            sides = queries, training.look([part[members] for part in training.vectors])
        found, distances = nearest(*sides, EXAMPLES, (groups[rows], training.items.groups[members]))
        for row, near, apart in zip(rows, members[found], np.isfinite(distances), strict=True):
            examples[row, label] = near[apart].tolist()
    return [
        [replace(ground, examples=examples.get((row, ground.label), ())) for ground in own]
        for row, own in enumerate(grounds)
    ]
