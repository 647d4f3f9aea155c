"""Groups of similar images, the most doubtful first."""

from collections.abc import Callable
from itertools import compress

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from semetric.neighbours import nearest
from semetric.tasks.review.records import Case, Group

REACH = 2  # Ward's distance at which groups stay apart, in usual distances between neighbours
NAMING_REACH = 1.5  # the same with no model, where a mixed group costs more than a further one
KINSHIP = 0.5  # groups join within this share of their distance to the known images
NEIGHBOUR = 3  # not the nearest, which may be a copy
MOST_MEASURED = 500


def in_groups(
    cases: list[Case], sets: np.ndarray, similar: Callable[[np.ndarray], list[np.ndarray]]
) -> list[Group]:
    """Each set of copies is a group, and `similar` gives the groups among the other rows.

    `sets` has a number for each case, or -1. Groups with a flagged image come first, and otherwise
    copies come before the rest.
    """
    numbers, sizes = np.unique(sets[sets >= 0], return_counts=True)
    copies = sorted((np.flatnonzero(sets == number) for number in numbers[sizes > 1]), key=min)
    rest = np.flatnonzero(~np.isin(sets, numbers[sizes > 1]))
    groups = [Group([cases[row] for row in rows], are_copies=True) for rows in copies]
    groups += (
        [Group([cases[row] for row in rest[own]]) for own in similar(rest)] if len(rest) else []
    )
    return sorted(groups, key=lambda group: not any(case.reasons for case in group.cases))


def doubtful_groups(
    looks: np.ndarray,
    known: np.ndarray,
    doubts: np.ndarray,
    flagged: np.ndarray,
    fewest_flagged: float,
) -> list[np.ndarray]:
    """Rows by group. Groups with a flagged image come first, and then the doubts decide.

    Flagged images leave a group in which they are less than the share `fewest_flagged`, where they
    would be overlooked, and form groups of their own. The `known` looks set the scale.
    """
    groups, strays = [], np.zeros(len(looks), bool)
    for rows in _similar(looks, np.arange(len(looks)), known):
        if flagged[rows].mean() < fewest_flagged:
            strays[rows] = flagged[rows]
        groups.append(rows[~strays[rows]])
    groups += _similar(looks, np.flatnonzero(strays), known)
    groups = [rows[np.lexsort((-doubts[rows], ~flagged[rows]))] for rows in groups if len(rows)]
    return sorted(groups, key=lambda rows: (not flagged[rows].any(), -doubts[rows].mean()))


def largest_groups(looks: np.ndarray) -> list[np.ndarray]:
    """Rows by group, the largest first. A group starts with its most typical image."""

    def typical_first(rows: np.ndarray) -> np.ndarray:
        return rows[np.argsort(np.linalg.norm(looks[rows] - looks[rows].mean(axis=0), axis=1))]

    groups = _similar(looks, np.arange(len(looks)), looks, NAMING_REACH)
    return sorted(map(typical_first, groups), key=len, reverse=True)


def _similar(
    looks: np.ndarray, rows: np.ndarray, known: np.ndarray, reach: float = REACH
) -> list[np.ndarray]:
    if len(rows) < 2:
        return [rows] if len(rows) else []
    centred = looks[rows] - looks[rows].mean(axis=0)
    squares = centred @ centred.T
    norms = squares.diagonal().copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    distances = np.sqrt(np.maximum(squareform(squares, checks=False), 0))
    numbers = fcluster(linkage(distances, "ward"), reach * _usual_distance(known), "distance")
    return _joined([rows[numbers == number] for number in np.unique(numbers)], looks, known)


def _joined(groups: list[np.ndarray], looks: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
    """Groups much nearer to each other than to any known image are parts of one new thing."""
    centres = np.array([looks[rows].mean(axis=0) for rows in groups])
    to_known = np.sqrt(nearest(centres, known, 1)[1])
    close = squareform(pdist(centres)) < KINSHIP * np.minimum(to_known, to_known.T)
    count, parts = connected_components(close)
    return [np.concatenate(list(compress(groups, parts == part))) for part in range(count)]


def _usual_distance(looks: np.ndarray) -> float:
    """Between an image and its neighbours."""
    squares = nearest(looks[:: 1 + len(looks) // MOST_MEASURED], looks, NEIGHBOUR + 1)[1]
    return float(np.sqrt(np.median(squares[:, -1])))
