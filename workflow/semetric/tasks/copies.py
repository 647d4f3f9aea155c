"""Which images are copies of each other.

The look-alikes' search proposes pairs, and the pixels decide. Where there are no pixels to read, a
pair counts if it is far closer than chance puts the images around it.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd

from semetric.blocks import in_blocks, in_threads, with_progress
from semetric.dataset.images.reading import digest_of, read_image
from semetric.errors import InputError, counted, warn
from semetric.learners.look_alikes import MOST_EXACT_ROWS, NEIGHBOURS, connected, near_pairs
from semetric.learners.pca import fit_pca
from semetric.tasks.same_picture import same_picture, square_of

SEARCH_DIMENSIONS = 64  # among many images
MOST_EXACT_SEARCHES = 250_000
# Shares of an image's reach, which is the distance to its eighth neighbour.
PLAUSIBLE_RATIO, COPY_RATIO, FEW_IMAGES_RATIO = 0.9, 0.5, 0.15
CROWDED = 0.25  # of the usual reach. Neighbours that are nearer may all be copies
CHANCE = 1e-4  # that an image has a neighbour which stands out and is no copy
SQUARES_KEPT = 10_000


def duplicate_sets(looks: np.ndarray, paths: Sequence[str], digests: Sequence[str]) -> np.ndarray:
    """For each image the number of its set, from 0, or -1 if it has no copy.

    A digest may be empty. A file whose picture no longer has its digest counts as unreadable.
    """
    twins = pd.factorize(np.array([digest or row for row, digest in enumerate(digests)], object))[0]
    distinct = np.unique(twins, return_index=True)[1]
    sets = twins
    if len(distinct) > 1:
        found, distances = _neighbours(looks if len(distinct) == len(looks) else looks[distinct])
        pixels = _Pixels([paths[row] for row in distinct], [digests[row] for row in distinct])
        sets = _joined(found, distances, pixels)[twins]
        if pixels.unread:
            warn(
                f"{counted(len(pixels.unread), 'image')} with a close neighbour could not be read, "
                "so their vectors alone decided. That finds fewer edited copies, and may take "
                "shots of one scene for copies"
            )
    has_copy = np.bincount(sets)[sets] > 1
    numbers = np.full(len(sets), -1)
    numbers[has_copy] = pd.factorize(sets[has_copy])[0]
    return numbers


def _neighbours(looks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest others and their distances, nearest first."""
    searched = looks
    if len(looks) > MOST_EXACT_ROWS and looks.shape[1] > SEARCH_DIMENSIONS:
        searched = fit_pca(looks[:: len(looks) // MOST_EXACT_ROWS], SEARCH_DIMENSIONS)[0](looks)
    first, second, _ = near_pairs(searched, np.inf, most_exact=MOST_EXACT_SEARCHES)
    first, second = np.divmod(np.unique(first * len(looks) + second), len(looks))
    distances = in_blocks(
        lambda pairs: np.linalg.norm(looks[first[pairs]] - looks[second[pairs]], axis=1),
        len(first),
        16 * looks.shape[1],
    )
    order = np.lexsort((distances, first))
    starts = np.searchsorted(first, np.arange(len(looks)))
    kept = order[starts[:, None] + np.arange(min(NEIGHBOURS, len(looks) - 1))]
    return second[kept], distances[kept]


def _joined(found: np.ndarray, distances: np.ndarray, pixels: "_Pixels") -> np.ndarray:
    """A number for each row, shared by those that a chain of copies links."""
    count, farthest = len(found), distances[:, -1]
    reach = np.maximum(farthest, CROWDED * np.median(farthest))
    # Of a few images, all may be copies, so that none stands out.
    is_due = (distances <= PLAUSIBLE_RATIO * reach[:, None]) | (count <= 2 * NEIGHBOURS)
    reach = np.minimum(reach[:, None], reach[found])
    by_vectors = distances <= min(COPY_RATIO, _chance_ratio(distances)) * reach
    sets, judged = np.arange(count), set[tuple[int, int]]()
    for others, due, presumed in zip(found.T, is_due.T, by_vectors.T, strict=True):
        rows = np.flatnonzero(due & (sets != sets[others])).tolist()
        pairs = {(min(row, others[row]), max(row, others[row])): presumed[row] for row in rows}
        fresh = [pair for pair in pairs if pair not in judged]
        judged.update(fresh)
        verdicts = with_progress(in_threads(pixels.same, fresh), len(fresh), "comparing pairs")
        copies = [
            pair
            for pair, same in zip(fresh, verdicts, strict=True)
            if (pairs[pair] if same is None else same)
        ]
        first, second = np.array(copies, int).reshape(-1, 2).T
        sets = connected(sets[first], sets[second], count)[sets]
    return sets


def _chance_ratio(distances: np.ndarray) -> float:
    """The share of its reach within which an image hardly ever has a neighbour by chance.

    In d dimensions, the neighbours within a distance grow as its d-th power. So d can be told from
    how much farther the eighth neighbour is than the fourth.
    """
    middle, last = distances[:, (distances.shape[1] - 1) // 2], distances[:, -1]
    if distances.shape[1] < NEIGHBOURS or not middle.any():
        return FEW_IMAGES_RATIO
    per_doubling = np.median(last[middle > 0] / middle[middle > 0])
    return float(per_doubling ** np.log2(CHANCE / NEIGHBOURS))


class _Pixels:
    """Compares images by their rows, and keeps those that it read last."""

    def __init__(self, paths: Sequence[str], digests: Sequence[str]) -> None:
        self.paths, self.digests, self.unread = paths, digests, set[int]()
        self.square = lru_cache(SQUARES_KEPT)(self._square)

    def same(self, pair: tuple[int, int]) -> bool | None:
        """None if either cannot be read."""
        first, second = map(self.square, pair)
        return None if first is None or second is None else same_picture(first, second)

    def _square(self, row: int) -> np.ndarray | None:
        with suppress(InputError):
            picture = read_image(self.paths[row])
            if self.digests[row] in ("", digest_of(picture)):
                return square_of(picture)
        self.unread.add(row)
        return None
