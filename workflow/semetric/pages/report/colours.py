"""A colour and a shape for each method and each family of classes, so that grey tells them too."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from semetric.taxonomy.graph import Taxonomy

# Each has a contrast of 3 or more on both the light and the dark page.
PALETTE = [
    *("#2f7ed8", "#d9711c", "#2a9d5c", "#d6455d", "#9468d4", "#129aa8"),
    *("#a07850", "#d45fb5", "#7f9416", "#5f66e8", "#b58a00"),
]
IN_BOTH_TASKS = ["auto", "probe"]
DASHES = ["none", "8 3", "2 3", "8 3 2 3", "4 4", "14 3", "8 3 2 3 2 3"]
# Outlines around the current point. Each is used solid, and then hollow.
SHAPES = [
    "m-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0z",
    "m-2.8-2.8h5.6v5.6h-5.6z",
    "m0-3.8l3.6 6.4h-7.2z",
    "m0-4l4 4-4 4-4-4z",
    "m0 3.8l3.6-6.4h-7.2z",
    "m3.8 0l-6.4 3.6v-7.2z",
]


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    colour: str
    number: int = 0  # which sets its shape and its dashes
    has_line: bool = True

    @property
    def stroke(self) -> dict[str, object]:
        dashes = DASHES[self.number % len(DASHES)]
        return {"stroke": self.colour, "stroke_dasharray": dashes, "stroke_width": 2}

    def dot(self, x: float, y: float) -> dict[str, object]:
        """The attributes of a path."""
        turn, shape = divmod(self.number, len(SHAPES))
        fill = "none" if turn % 2 else self.colour
        return {"d": f"M{x:.1f} {y:.1f}{SHAPES[shape]}", "fill": fill, "stroke": self.colour}


OTHERS = Key("all others", "#808896", len(PALETTE), has_line=False)


def method_keys(names: Iterable[str]) -> dict[str, Key]:
    """For all of a task's methods."""
    every = enumerate(dict.fromkeys([*IN_BOTH_TASKS, *names]))
    return {name: Key(name, PALETTE[number % len(PALETTE)], number) for number, name in every}


class Families:
    """The classes in taxonomy order, and in a few broad families to colour by."""

    def __init__(self, labels: Sequence[str], taxonomy: Taxonomy) -> None:
        self.labels, lineages = list(labels), taxonomy.lineages()
        self.order = sorted(range(len(labels)), key=lambda own: lineages[own])
        families = _branches(self.order, lineages)
        # Split the largest family that can be: within the colours, or else while it is too large.
        while splits := [
            (len(family), position, parts)
            for position, family in enumerate(families)
            if len(parts := _branches(family, lineages)) > 1
            if len(parts) + len(families) - 1 <= len(PALETTE)
            or _too_large(family, parts, len(labels))
        ]:
            _, position, parts = max(splits)
            families[position : position + 1] = parts
        largest = sorted(families, key=len, reverse=True)[: len(PALETTE)]
        node_names = taxonomy.plain_names(labels)
        self.spans: list[tuple[str, int]] = []  # each family's name and size, in that order
        self.keys = [OTHERS] * len(labels)
        self.legend: list[Key] = []
        for family in families:
            node = lineages[family[0]][_shared_depth(family, lineages) - 1]
            name = labels[family[0]] if len(family) == 1 else node_names[node]
            self.spans.append((name, len(family)))
            if family in largest:
                number = len(self.legend)
                self.legend.append(key := Key(name, PALETTE[number], number, has_line=False))
                for own in family:
                    self.keys[own] = key
        if len(families) > len(largest):
            self.legend.append(OTHERS)


def _too_large(family: list[int], parts: list[list[int]], classes: int) -> bool:
    """To tell anything by its one name, while its parts are more than single classes."""
    return len(family) > classes / 3 and len(parts) < len(family)


def _shared_depth(family: list[int], lineages: list[list[int]]) -> int:
    levels = zip(*(lineages[own] for own in family), strict=False)
    shared = [len(set(nodes)) == 1 for nodes in levels]
    return [*shared, False].index(False)


def _branches(family: list[int], lineages: list[list[int]]) -> list[list[int]]:
    depth = _shared_depth(family, lineages)
    parts: dict[tuple[int, ...], list[int]] = {}
    for own in family:
        parts.setdefault(tuple(lineages[own][depth : depth + 1]), []).append(own)
    return list(parts.values())
