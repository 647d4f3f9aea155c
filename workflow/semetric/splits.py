"""Seeded, stratified splits that keep a group on one side."""

import zlib

import numpy as np

VALIDATION_FRACTION = 0.2
MOST_VALIDATION_ROWS = 20_000
FEWEST_OF_A_CLASS = 4  # in a sample


def rng_for(seed: int, purpose: str) -> np.random.Generator:
    """Random numbers that depend on the seed and their purpose alone."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def numbered(labels: np.ndarray) -> np.ndarray:
    """Each label's place among the distinct ones. `np.unique` would sort every text."""
    place = {label: number for number, label in enumerate(sorted(set(labels)))}
    return np.fromiter(map(place.__getitem__, labels), int, len(labels))


def validation_fraction(rows: int) -> float:
    return min(VALIDATION_FRACTION, MOST_VALIDATION_ROWS / max(rows, 1))


def draw_validation(
    y: np.ndarray, groups: np.ndarray, fraction: float, priority: np.ndarray
) -> np.ndarray:
    """A mask of about `fraction` of each class, whole groups only, lowest `priority` first.

    A group has its first row's priority: by the lowest of all, large groups would come first.
    Every class keeps at least one row outside the mask.
    """
    sizes = np.bincount(y)
    wanted = np.minimum(np.maximum((sizes * fraction).round(), 1), sizes - 1).tolist()
    members: dict[int, list[int]] = {}
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    for row in np.argsort(priority[first][group], kind="stable").tolist():
        members.setdefault(int(groups[row]), []).append(row)

    mask, taken, labels = np.zeros(len(y), bool), [0] * len(sizes), y.tolist()
    for rows in members.values():
        counts: dict[int, int] = {}
        for row in rows:
            counts[labels[row]] = counts.get(labels[row], 0) + 1
        empties_a_class = any(taken[c] + count >= sizes[c] for c, count in counts.items())
        nearer_the_target = sum(2 * (wanted[c] - taken[c]) * n - n * n for c, n in counts.items())
        if not empties_a_class and (nearer_the_target > 0 or not any(taken[c] for c in counts)):
            mask[rows] = True
            for label, count in counts.items():
                taken[label] += count
    return mask


def in_proportion(groups: np.ndarray, fraction: float, priority: np.ndarray) -> np.ndarray:
    """A priority under which `draw_validation` takes `fraction` of the groups of each size.

    By the rows' own, from -1 to 1, chance would decide the share of the few large groups. Their
    rows are the easy ones where they are made of look-alikes.
    """
    _, first, group, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    shared, owed = priority[first].astype(float), 0.0
    for own in np.lexsort((shared, -sizes))[: np.sum(sizes > 1)]:
        owed += fraction * sizes[own]
        is_due = owed >= sizes[own] / 2
        owed -= is_due * sizes[own]
        shared[own] += -2 if is_due else 2
    return shared[group]


def stratified_sample(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """Sorted rows, at most `most`, that take every class in proportion."""
    return np.sort(batches(y, -(-len(y) // most), rng)[0]) if len(y) > most else np.arange(len(y))


def sample_of_groups(
    y: np.ndarray, groups: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """A mask of about `most` rows: random whole groups, a few of every class among them."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    turn = rng.permutation(len(sizes))
    pairs = np.unique(y * len(sizes) + turn[group])  # each class's groups, in turn
    labels, turns = np.divmod(pairs, len(sizes))
    is_early = np.arange(len(pairs)) - np.searchsorted(labels, labels) < FEWEST_OF_A_CLASS
    needed = np.isin(turn, turns[is_early])
    order = np.lexsort((turn, ~needed))
    needed[order[np.cumsum(sizes[order]) <= most]] = True
    return needed[group]


def thinned(
    y: np.ndarray, validation: np.ndarray, most: int, rng: np.random.Generator
) -> np.ndarray:
    """A mask of about `most` rows with every class, and up to the usual share of held-out ones."""
    mask, asked = np.zeros(len(y), bool), min(validation.sum(), int(VALIDATION_FRACTION * most))
    mask[rng.permutation(np.flatnonzero(validation))[:asked]] = True
    rest = np.flatnonzero(~validation)
    mask[rest] = sample_of_groups(y[rest], rest, most - asked, rng)
    return mask


def batches(y: np.ndarray, count: int, rng: np.random.Generator, run: int = 4) -> list[np.ndarray]:
    """Random batches of rows, with classmates `run` at a time, so that few end up alone."""
    order = np.lexsort((rng.random(len(y)), y))
    batch = np.arange(len(y)) // run % count
    return [order[batch == number] for number in range(count)]


def has_classmates(y: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows whose class is still known when their group is left out."""
    one_group = np.zeros(y.max(initial=0) + 1, groups.dtype)
    one_group[y] = groups
    return np.bincount(y, groups != one_group[y])[y] > 0


def independent_count(groups: np.ndarray) -> float:
    """As many independent images as these are worth, if those of a group stand or fall together."""
    sizes = np.unique(groups, return_counts=True)[1]
    return float(sizes.sum() ** 2 / max(np.sum(sizes**2), 1))
