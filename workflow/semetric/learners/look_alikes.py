"""Groups of images that are nearly the same picture: bursts, copies and crops.

An image that is left out alone is still recognised by its look-alikes, which a new image lacks.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from semetric.neighbours import nearest, nearest_in_cells
from semetric.splits import numbered

MOST_EXACT_ROWS = 20_000
CELL_SEARCHES = 2
NEIGHBOURS = 8
MOST_MEASURED_ROWS = 2_000
PERCENTILE = 5  # of the distances to the nearest image with another label
BURST_SECONDS = 60
LARGEST_SHARE = 2 / 3  # of a class. A larger set is how the class looks, and not a burst
LARGEST_GROUP = 500
CHAIN_MARGIN = 0.85
BURSTS_HELP = 0.15  # of the nearest neighbour's accuracy. Sets without bursts lose up to 0.1
DRIFT = 0.6  # of the limit, which the usual link of a tight burst stays far below
WIDE_RATIO = 0.85  # of an image's distance to the nearest image of another class
WIDE_SHARE = 0.8
TIGHTENINGS = np.concatenate([np.linspace(1, 0.5, 26), np.geomspace(0.45, 0.01, 12), [0]])

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # one row, another, and their distance
Agreement = Callable[[np.ndarray, np.ndarray], np.ndarray]


def look_alike_groups(
    looks: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    shots: np.ndarray | None = None,
    settled: np.ndarray | None = None,
) -> np.ndarray:
    """A number for each image, shared by its look-alikes and by all of its own group.

    `labels` has a class for each image, or is a mask of images × keywords. Two images are joined
    if their labels agree, and they are either closer than images with different labels hardly
    ever are, or were taken by one camera within a minute. Where that shows bursts whose shots
    drift apart, the search is made wider. `shots` has "camera<TAB>seconds", or "" where that is
    unknown. The rows in the mask `settled` keep the groups that they have.
    """
    is_free = np.ones(len(groups), bool) if settled is None else ~settled
    if not is_free.any():
        return groups
    kinds, agree, sizes = _kinds(labels)

    def joined(
        groups: np.ndarray, pairs: Pairs, limit: float, share: float = LARGEST_SHARE
    ) -> np.ndarray:
        first, second, distances = pairs
        kept = is_free[first] & is_free[second] & agree(first, second)
        largest = np.minimum(share * sizes, LARGEST_GROUP)
        return _joined(groups, (first[kept], second[kept], distances[kept] / limit), largest)

    if shots is not None and any(shots):
        groups = joined(groups, _successive_shots(shots, kinds), BURST_SECONDS)
    if not (limit := _distance_between_labels(looks, kinds, agree)):
        return groups
    if labels.ndim > 1:
        return joined(groups, near_pairs(looks, limit), limit)
    first, second, distances = pairs = _near_classmates(looks, kinds)
    narrow = joined(groups, pairs, limit)
    if not _are_drifting_bursts(looks, kinds, groups, narrow, limit):
        return narrow
    # The floor keeps one wrongly labelled shot from breaking up its burst.
    reach = WIDE_RATIO * np.maximum(_distances_to_other_classes(looks, kinds), limit)
    pairs = first, second, distances / np.maximum(reach[first], reach[second])
    return joined(groups, pairs, 1, WIDE_SHARE)


def near_pairs(
    looks: np.ndarray, limit: float, count: int = NEIGHBOURS, most_exact: int = MOST_EXACT_ROWS
) -> Pairs:
    """Each row with those of its `count` nearest others that are closer than `limit`.

    A pair may come twice. Among more than `most_exact` rows the search takes linear time, and
    misses some pairs, but few of the very close ones.
    """
    if len(looks) <= most_exact:
        searches = [nearest(looks, looks, count + 1)]
    else:
        rng = np.random.default_rng(0)
        searches = [nearest_in_cells(looks, count + 1, rng) for _ in range(CELL_SEARCHES)]
    found, squares = map(np.hstack, zip(*searches, strict=True))
    rows, columns = np.nonzero((squares < limit**2) & (found != np.arange(len(looks))[:, None]))
    return rows, found[rows, columns], np.sqrt(squares[rows, columns])


def connected(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """A number for each of `count` rows, shared by those that a chain of pairs links."""
    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), (count, count))
    return connected_components(links, directed=False)[1].astype(int)


def _kinds(labels: np.ndarray) -> tuple[np.ndarray, Agreement, np.ndarray]:
    """A number for each distinct label, a test of which rows agree, and each row's class size.

    Two images' keywords agree if they share half of them. The rarest stands for the class.
    """
    if labels.ndim == 1:
        kinds = numbered(labels)
        return kinds, lambda a, b: kinds[a] == kinds[b], np.bincount(kinds)[kinds]
    has, counts = sparse.csr_array(labels).astype(np.int32), labels.sum(axis=1)

    def agree(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        shared = has[a].multiply(has[b]).sum(axis=1)
        return 2 * shared >= counts[a] + counts[b] - shared

    sizes = np.where(counts > 0, len(labels), np.sum(counts == 0))
    rows, keywords = has.nonzero()
    np.minimum.at(sizes, rows, labels.sum(axis=0)[keywords])
    kinds = numbered(np.array([row.tobytes() for row in np.packbits(labels, axis=1)], object))
    return kinds, agree, sizes


def _distance_between_labels(looks: np.ndarray, kinds: np.ndarray, agree: Agreement) -> float:
    """A distance that few images have to one whose label disagrees. It is 0 with one label only."""
    if not kinds.any():
        return 0.0
    some = np.random.default_rng(0).permutation(len(looks))[:MOST_MEASURED_ROWS]
    found, squares = nearest(looks[some], looks, 2 * NEIGHBOURS, (kinds[some], kinds))
    agreeing = agree(some.repeat(found.shape[1]), found.ravel()).reshape(found.shape)
    # Where all that were found agree, the farthest is a lower bound.
    farthest = squares.max(axis=1, where=np.isfinite(squares), initial=0)
    least = np.minimum(np.where(agreeing, np.inf, squares).min(axis=1), farthest)
    return float(np.sqrt(np.percentile(least, PERCENTILE)))


def _near_classmates(looks: np.ndarray, kinds: np.ndarray) -> Pairs:
    found = []
    for rows in np.split(np.argsort(kinds, kind="stable"), np.bincount(kinds).cumsum()[:-1]):
        first, second, distances = near_pairs(looks[rows], np.inf)
        found.append((rows[first], rows[second], distances))
    first, second, distances = map(np.concatenate, zip(*found, strict=True))
    return first, second, distances


def _are_drifting_bursts(
    looks: np.ndarray, kinds: np.ndarray, groups: np.ndarray, alike: np.ndarray, limit: float
) -> bool:
    """Whether look-alikes help a great deal, and lie so far apart that the limit must miss more."""
    some = np.random.default_rng(0).permutation(len(looks))[:MOST_MEASURED_ROWS]
    (found, squares), (found_apart, _) = (
        nearest(looks[some], looks, 1, (own[some], own)) for own in (groups, alike)
    )
    right, right_apart = (
        np.mean(kinds[rows[:, 0]] == kinds[some]) for rows in (found, found_apart)
    )
    links = np.sqrt(squares[alike[found[:, 0]] == alike[some]])
    return bool(right - right_apart > BURSTS_HELP and np.median(links) > DRIFT * limit)


def _distances_to_other_classes(looks: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """In a large set, the search is among close images only. Where it finds none, it gives 0."""
    if len(looks) <= MOST_EXACT_ROWS:
        return np.sqrt(nearest(looks, looks, 1, (kinds, kinds))[1][:, 0])
    rng = np.random.default_rng(0)
    squares = np.hstack([nearest_in_cells(looks, 1, rng, kinds)[1] for _ in range(CELL_SEARCHES)])
    return np.sqrt(np.nan_to_num(squares.min(axis=1), posinf=0))


def _successive_shots(shots: np.ndarray, kinds: np.ndarray) -> Pairs:
    """Each shot with its camera's next, and with the next of its own label, and the seconds."""
    known = np.flatnonzero(shots != "")
    cameras, _, times = zip(*(shot.rpartition("\t") for shot in shots[known]), strict=True)
    camera, seconds = numbered(np.array(cameras, object)), np.array(times, float)
    orders = np.lexsort((seconds, camera)), np.lexsort((seconds, kinds[known], camera))
    first, second = (np.concatenate([o[cut] for o in orders]) for cut in np.s_[:-1, 1:])
    gaps = np.where(camera[first] == camera[second], abs(seconds[second] - seconds[first]), np.inf)
    return known[first], known[second], gaps


def _joined(groups: np.ndarray, pairs: Pairs, largest: np.ndarray) -> np.ndarray:
    """The groups, joined by the pairs whose distance is below 1.

    A set that outgrows what `largest` allows for one of its rows loses its longest pairs, until
    it falls apart. What then only just holds together is still a chain, so it is loosened further.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    first, second, distances = groups[pairs[0]], groups[pairs[1]], pairs[2]
    is_overgrown = np.ones(groups.max() + 1, bool)
    limits = np.ones(len(is_overgrown))
    for limit in TIGHTENINGS:
        limits[is_overgrown] = limit if limit == 1 else CHAIN_MARGIN * limit
        kept = (first != second) & ((distances < limit) | ~is_overgrown[first])
        first, second, distances = first[kept], second[kept], distances[kept]
        sets = connected(first, second, len(is_overgrown))
        own = sets[groups]
        is_overgrown = np.isin(sets, own[np.bincount(own)[own] > largest])
        if not is_overgrown[first].any():
            break
    kept = distances < limits[first]
    return connected(first[kept], second[kept], len(limits))[groups]
