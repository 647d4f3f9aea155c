"""A small rooted graph over the classes: WordNet's relevant part, or a user's own taxonomy."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

import numpy as np

from semetric.errors import InputError, named
from semetric.registry import MEASURES, load

ADDED_ROOT = "(anything)"


@dataclass
class Taxonomy:
    """Concepts and their ancestors. Build one with `from_wordnet` or `from_pairs`."""

    nodes: list[str]  # parents come before their children
    parents: list[list[int]]
    classes: list[int]  # each class's node
    information: list[float]
    max_depth: int

    @classmethod
    def from_wordnet(cls, concepts: Sequence[str], ic: str | None = None) -> "Taxonomy":
        """From WordNet 3.0 nouns such as "cormorant.n.01" or "n02054036".

        `ic` is the path of an nltk information content file. Default: SemCor counts plus one.
        """
        return load("taxonomy.wordnet:taxonomy_of")(concepts, ic)

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[tuple[str, str | None]],
        classes: Sequence[str],
        counts: Sequence[int] | None = None,
    ) -> "Taxonomy":
        """From (child, parent) pairs. Several roots get a common one above them.

        Information content comes from `counts`, the images per class. Default: equal counts.
        """
        above: dict[str, list[str]] = {}
        for child, parent in pairs:
            above.setdefault(child, [])
            if parent and parent not in above[child]:
                above[child].append(parent)
                above.setdefault(parent, [])
        if missing := [name for name in classes if name not in above]:
            raise InputError(f"the taxonomy lacks {named(missing)}")
        try:
            order = list(TopologicalSorter(above).static_order())
        except CycleError as error:
            raise InputError(f"the taxonomy has a cycle: {' > '.join(error.args[1])}") from None

        needed = set(classes)
        for name in reversed(order):
            if name in needed:
                needed.update(above[name])
        nodes = [name for name in order if name in needed]
        roots = [name for name in nodes if not above[name]]
        if len(roots) > 1:
            above |= {name: [ADDED_ROOT] for name in roots} | {ADDED_ROOT: []}
            nodes.insert(0, ADDED_ROOT)

        number = {name: position for position, name in enumerate(nodes)}
        parents = [[number[parent] for parent in above[name]] for name in nodes]
        taxonomy = cls(nodes, parents, [number[name] for name in classes], [], 0)
        images = np.ones(len(classes)) if counts is None else np.maximum(counts, 1)
        taxonomy.information = np.log(images.sum() / (images @ taxonomy.under)).tolist()
        # Counted in nodes, so that lch stays positive between the two deepest leaves.
        taxonomy.max_depth = int(taxonomy.depths.max()) + 1
        return taxonomy

    def similarity(self, measure: str) -> np.ndarray:
        """The classes × classes matrix of "path", "res", "lch", "lcs" or "min-depth"."""
        if measure not in MEASURES:
            raise InputError(f"unknown measure {measure!r}: choose from {named(list(MEASURES))}")
        return load(MEASURES[measure])(self)

    @cached_property
    def depths(self) -> np.ndarray:
        """Edges from the root to each node, along the longest path."""
        depths: list[int] = []
        for parents in self.parents:
            depths.append(max((depths[parent] + 1 for parent in parents), default=0))
        return np.array(depths)

    @cached_property
    def heights(self) -> np.ndarray:
        """Edges from each node down to its farthest class."""
        heights = np.zeros(len(self.nodes), int)
        for node in reversed(range(len(self.nodes))):
            parents = self.parents[node]
            heights[parents] = np.maximum(heights[parents], heights[node] + 1)
        return heights

    @cached_property
    def steps_up(self) -> np.ndarray:
        """Classes × nodes: the fewest edges up to each node, or infinity if it is no ancestor."""
        steps = np.full((len(self.nodes), len(self.classes)), math.inf, np.float32)
        steps[self.classes, np.arange(len(self.classes))] = 0
        for node in reversed(range(len(self.nodes))):
            parents = self.parents[node]
            steps[parents] = np.minimum(steps[parents], steps[node] + 1)
        return np.ascontiguousarray(steps.T)

    @cached_property
    def under(self) -> np.ndarray:
        """Classes × nodes: whether the class is the node or lies below it."""
        return np.isfinite(self.steps_up)

    def best_shared(self, values: np.ndarray) -> np.ndarray:
        """For each pair of classes, the highest of the nodes' `values` among common ancestors."""
        values = np.asarray(values, float)
        return np.array(
            [np.where(self.under[:, own], values[own], -np.inf).max(axis=1) for own in self.under]
        )

    def lineages(self) -> list[list[int]]:
        """Each class's longest path from the root. Sorting by it puts relatives side by side."""
        lineages = []
        for node in self.classes:
            path = [node]
            while parents := self.parents[path[0]]:
                path.insert(0, max(parents, key=lambda parent: self.depths[parent]))
            lineages.append(path)
        return lineages

    def plain_names(self, labels: Sequence[str]) -> list[str]:
        """What to call each node: its label if it is one class, else the concept's own word."""
        names = [node.rsplit(".n.", 1)[0].replace("_", " ") for node in self.nodes]
        classes_at = Counter(self.classes)
        for label, node in zip(labels, self.classes, strict=True):
            if classes_at[node] == 1:
                names[node] = label
        return names
