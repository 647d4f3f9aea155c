"""How much a neighbour counts, and the votes of a semantic neighbourhood."""

from collections.abc import Sequence

import numpy as np

from semetric.annotation.corpus import FAR, Corpus
from semetric.annotation.settings import Setting
from semetric.blocks import in_threads, row_blocks
from semetric.compiling import compiled

QUERY_ROWS = 32
LEAST_EXPONENT = -60  # clear of denormal numbers


def shares(votes: np.ndarray) -> np.ndarray:
    return votes / np.maximum(votes.sum(axis=-1, keepdims=True), 1e-30)


def decay(distances: np.ndarray, bandwidth: float | np.ndarray) -> np.ndarray:
    return np.exp(np.maximum(-bandwidth * distances, np.float32(LEAST_EXPONENT)))


def neighbourhood_votes(
    corpus: Corpus,
    distances: np.ndarray,
    settings: Sequence[Setting],
    *,
    by_label: bool = False,
    relative: bool = False,
) -> np.ndarray:
    """Settings × queries × labels: shares of the votes of each label's `size` nearest images.

    Each of those votes once for every label that it has, with exp(−bandwidth·distance).
    `distances` has a column per corpus image or, `by_label`, per row of `corpus.uses`. They count
    from the nearest voter's and, if `relative`, in units of the voters' mean.
    """
    labels, images = corpus.uses
    columns = np.arange(len(images)) if by_label else images
    by_image = np.argsort(images, kind="stable")
    layout = (
        np.searchsorted(labels, np.arange(corpus.labels.shape[1] + 1)),
        images,
        columns,
        np.searchsorted(images[by_image], np.arange(len(corpus) + 1)),
        labels[by_image],
        columns[by_image],
    )
    table = np.array([setting[:3] for setting in settings], float).reshape(-1, 3)
    most, is_limited = int(table[:, 0].max()), bool(table[:, 2].any())
    votes = np.zeros((len(distances), len(settings), corpus.labels.shape[1]), np.float32)

    def block(rows: slice) -> None:
        _add_votes(distances[rows], *layout, table, most, is_limited, relative, votes[rows])

    list(in_threads(block, row_blocks(len(distances), 1, QUERY_ROWS)))
    return shares(votes).swapaxes(0, 1)


@compiled(nogil=True)
def _rank_voters(
    distances: np.ndarray,
    starts: np.ndarray,
    images: np.ndarray,
    columns: np.ndarray,
    most: int,
    ranks: np.ndarray,
) -> np.ndarray:
    """The images among some label's `most` nearest. `ranks` gets each one's best place there."""
    near, found = np.empty(most, distances.dtype), np.empty(most, np.int64)
    voters, count = np.empty((len(starts) - 1) * most, np.int64), 0
    for label in range(len(starts) - 1):
        near[:] = FAR / 2
        for use in range(starts[label], starts[label + 1]):
            distance, place = distances[columns[use]], most - 1
            if distance < near[place]:
                while place and distance < near[place - 1]:
                    near[place], found[place] = near[place - 1], found[place - 1]
                    place -= 1
                near[place], found[place] = distance, images[use]
        for place in range(most):
            if near[place] < FAR / 2:
                if ranks[found[place]] == most:
                    voters[count] = found[place]
                    count += 1
                ranks[found[place]] = min(ranks[found[place]], place)
    return voters[:count]


@compiled(nogil=True, error_model="numpy")
def _add_votes(
    distances: np.ndarray,
    label_starts: np.ndarray,
    images: np.ndarray,
    columns: np.ndarray,
    image_starts: np.ndarray,
    own_labels: np.ndarray,
    own_columns: np.ndarray,
    settings: np.ndarray,
    most: int,
    is_limited: bool,
    relative: bool,
    votes: np.ndarray,
) -> None:
    """In plain loops, since array expressions here take numba seconds to compile."""
    ranks = np.full(len(image_starts) - 1, most)
    for query, own in enumerate(distances):
        voters = _rank_voters(own, label_starts, images, columns, most, ranks)
        near = np.full(len(voters), FAR)
        for n, image in enumerate(voters):
            for use in range(image_starts[image], image_starts[image + 1]):
                near[n] = min(near[n], own[own_columns[use]])
        inside = np.empty(len(voters), np.int64)
        order = np.argsort(near) if is_limited else np.arange(len(voters))

        first = 0
        while first < len(settings) and len(voters):
            # Settings that differ in bandwidth alone share their voters, and one pass over them.
            size, limit, last = settings[first, 0], int(settings[first, 2]), first + 1
            while last < len(settings) and (settings[last, 0], settings[last, 2]) == (size, limit):
                last += 1
            count, least, total = 0, np.float32(np.inf), 0.0
            for n in order:
                if ranks[voters[n]] < size and (count < limit or not limit):
                    inside[count], count = voters[n], count + 1
                    least, total = min(least, near[n]), total + near[n]
            unit = max(total / count, 1e-6) if relative else 1.0
            weights, column = np.empty(last - first, np.float32), -1
            for image in inside[:count]:
                for use in range(image_starts[image], image_starts[image + 1]):
                    if own_columns[use] != column:
                        column = own_columns[use]
                        for n in range(last - first):
                            exponent = settings[first + n, 1] * (least - own[column]) / unit
                            weights[n] = np.exp(np.float32(max(exponent, LEAST_EXPONENT)))
                    for n in range(last - first):
                        votes[query, first + n, own_labels[use]] += weights[n]
            first = last
        for image in voters:
            ranks[image] = most
