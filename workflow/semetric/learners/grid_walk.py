"""Choosing settings on a grid without trying all of it."""

from collections.abc import Callable, Sequence
from functools import cache

Point = tuple[int, ...]
Settings = dict[str, str | int | float]  # the choices, by name

SMALLEST_GAIN = 1e-4


def walk_downhill(loss: Callable[[Point], float], start: Point, sizes: Sequence[int]) -> Point:
    """Step along one axis at a time, while the loss falls."""
    loss, point, previous = cache(loss), start, None
    while point != previous:
        previous = point
        for axis, size in enumerate(sizes):
            for step in (1, -1):
                trial = (*point[:axis], point[axis] + step, *point[axis + 1 :])
                if 0 <= trial[axis] < size and loss(trial) < loss(point) - SMALLEST_GAIN:
                    point = trial
    return point
