"""From (child, parent) pairs to a checked graph, before any class is placed in it."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from semetric.errors import InputError

MOST_LEVELS = 100
NAMES_SHOWN = 8

Pair = tuple[str, str | None]
Above = dict[str, list[str]]


def parents_by_name(pairs: Iterable[Pair]) -> Above:
    """Each name's parents, with parents listed before their children."""
    above: dict[str, dict[str, None]] = {}
    for child, parent in pairs:
        above.setdefault(child, {})
        if parent:
            above[child][parent] = None
            above.setdefault(parent, {})
    try:
        order = list(TopologicalSorter(above).static_order())
    except CycleError as error:
        cycle = error.args[1]
        rest = f" > … ({len(cycle) - 1} nodes)" if len(cycle) > NAMES_SHOWN else ""
        shown = " > ".join(map(str, cycle[:NAMES_SHOWN]))
        raise InputError(f"the taxonomy has a cycle: {shown}{rest}") from None
    level: dict[str, int] = {}
    for name in order:
        level[name] = 1 + max((level[parent] for parent in above[name]), default=0)
    refuse_too_deep(max(level.values(), default=0))
    return {name: list(above[name]) for name in order}


def refuse_too_deep(levels: int) -> None:
    if levels > MOST_LEVELS:
        raise InputError(f"the taxonomy is {levels} levels deep, and the limit is {MOST_LEVELS}")


def with_ancestors(above: Above, names: Iterable[str]) -> Above:
    """The part of the graph at and above these names, in the same order."""
    needed = set(names)
    for name in reversed(above):
        if name in needed:
            needed.update(above[name])
    return {name: parents for name, parents in above.items() if name in needed}
