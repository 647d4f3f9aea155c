"""A small rooted graph over the classes: WordNet's relevant part, or a user's own taxonomy."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semetric.errors import InputError, named
from semetric.registry import MEASURES, load
from semetric.taxonomy.edges import parents_by_name, with_ancestors
from semetric.taxonomy.names import (
    OFFSET,
    WORDNET_DEPTH,
    WORDNET_ROOT,
    loosely,
    synset_word,
    unqualified,
)

ADDED_ROOT = "(anything)"


@dataclass
class Taxonomy:
    """Classes and their ancestors. Build one with `from_wordnet` or `from_pairs`.

    Parameters
    ----------
    nodes : list of str
        Each node's name. Parents come before their children, so the root is first.
    parents : list of list of int
        Each node's parents, as positions in `nodes`.
    classes : list of int
        Each class's node. Classes may share one, and one may lie above another.
    information : list of float
        Each node's information content, for the measure "res".
    max_depth : int
        The depth of the whole taxonomy, for the measure "lch".

    Examples
    --------
    >>> pairs = [("cup", "vessel"), ("jug", "vessel"), ("axe", "tool")]
    >>> Taxonomy.from_pairs(pairs, ["cup", "jug", "axe"]).similarity("lcs")[0].tolist()
    [1.0, 0.5, 0.0]
    """

    nodes: list[str]
    parents: list[list[int]]
    classes: list[int]
    information: list[float]
    max_depth: int

    @classmethod
    def from_wordnet(cls, concepts: Sequence[str], ic: str | None = None) -> "Taxonomy":
        """The part of WordNet 3.0 above these concepts.

        Parameters
        ----------
        concepts : sequence of str
            Each class's noun, such as "cormorant.n.01" or "n02054036".
        ic : str, optional
            The path of an nltk information content file. Default: SemCor counts plus one.

        Returns
        -------
        Taxonomy
        """
        return wordnet_taxonomy(concepts, ic)

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[tuple[str, str | None]],
        classes: Sequence[str],
        counts: Sequence[int] | None = None,
    ) -> "Taxonomy":
        """The part of your own taxonomy above these classes.

        Parameters
        ----------
        pairs : iterable of (str, str or None)
            (child, parent) edges, with no cycle and at most 100 levels. A root's parent is None,
            or it has no pair of its own. Several roots get a common one above them.
        classes : sequence of str
            Each class's name in `pairs`.
        counts : sequence of int, optional
            The images per class, which give the information content. Default: equal counts.

        Returns
        -------
        Taxonomy
        """
        above = parents_by_name(pairs)
        if missing := [name for name in classes if name not in above]:
            raise InputError(f"the taxonomy lacks {named(missing)}")
        if counts is not None and len(counts) != len(classes):
            raise InputError(f"{len(counts)} counts for {len(classes)} classes")
        above = with_ancestors(above, classes)
        roots = [name for name, parents in above.items() if not parents]
        if len(roots) > 1:
            above = {ADDED_ROOT: []} | above | {n: [ADDED_ROOT] for n in roots if n != ADDED_ROOT}

        nodes = list(above)
        number = {name: position for position, name in enumerate(nodes)}
        parents = [[number[parent] for parent in above[name]] for name in nodes]
        taxonomy = cls(nodes, parents, [number[name] for name in classes], [], 0)
        images = np.ones(len(classes)) if counts is None else np.maximum(counts, 1)
        taxonomy.information = np.log(images.sum() / (images @ taxonomy.under)).tolist()
        # Counted in nodes, so that lch stays positive between the two deepest leaves.
        taxonomy.max_depth = int(taxonomy.depths.max()) + 1
        return taxonomy

    def similarity(self, measure: str) -> np.ndarray:
        """How alike each two classes are.

        Parameters
        ----------
        measure : {"path", "res", "lch", "lcs", "min-depth"}

        Returns
        -------
        ndarray of shape (classes, classes)
        """
        if measure not in MEASURES:
            raise InputError(f"unknown measure {measure!r}: choose from {named(list(MEASURES))}")
        return load(MEASURES[measure])(self)

    @property
    def is_wordnet(self) -> bool:
        """Whether the nodes are WordNet's synsets, rather than a user's own names."""
        return self.nodes[0] == WORDNET_ROOT and self.max_depth == WORDNET_DEPTH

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
        """For each pair of classes, the highest value among their common ancestors.

        Parameters
        ----------
        values : ndarray of shape (nodes,)

        Returns
        -------
        ndarray of shape (classes, classes)
        """
        values = np.asarray(values, float)
        return np.array(
            [np.where(self.under[:, own], values[own], -np.inf).max(axis=1) for own in self.under]
        )

    def lineages(self) -> list[list[int]]:
        """Each class's longest path from the root. Sorting by it puts relatives side by side.

        Returns
        -------
        list of list of int
            For each class, positions in `nodes` from the root down to its own.
        """
        return [self._lineage(node) for node in self.classes]

    def _lineage(self, node: int) -> list[int]:
        path = [node]
        while parents := self.parents[path[0]]:
            path.insert(0, max(parents, key=lambda parent: self.depths[parent]))
        return path

    def plain_names(self, labels: Sequence[str]) -> list[str]:
        """What to call each node: its label if it is one class, else the concept's own word.

        Parameters
        ----------
        labels : sequence of str
            Each class's label.

        Returns
        -------
        list of str
            A name per node. Those of your own taxonomy keep their spelling.
        """
        names = list(map(synset_word, self.nodes) if self.is_wordnet else self.nodes)
        classes_at = Counter(self.classes)
        for label, node in zip(labels, self.classes, strict=True):
            if classes_at[node] == 1:
                names[node] = label
        return names

    def lineage_text(self, own: int, labels: Sequence[str]) -> str:
        """One class under its ancestors, as in "kitchen > vessel > cup".

        Parameters
        ----------
        own : int
            The class's position in `labels`.
        labels : sequence of str
            Each class's label.

        Returns
        -------
        str
            An added root is left out. A label such as n02054036 has its word beside it.
        """
        names = self.plain_names(labels)
        names[self.classes[own]] = labels[own]
        return " > ".join(
            f"{names[node]} ({synset_word(self.nodes[node])})"
            if self.is_wordnet and OFFSET.fullmatch(names[node])
            else names[node]
            for node in self._lineage(self.classes[own])
            if self.nodes[node] != ADDED_ROOT
        )

    def find(self, name: str, labels: Sequence[str]) -> int | None:
        """The node that a user means by a name.

        Parameters
        ----------
        name : str
            A label, a node's name or its plain name; in WordNet also a synonym or an offset.
            The exact spelling is tried first, and then case and separators are ignored.
        labels : sequence of str
            Each class's label.

        Returns
        -------
        int or None
            A position in `nodes`, or None if no node has this name.

        Raises
        ------
        InputError
            If the name fits several nodes.
        """
        found = next(filter(None, self._matches(name, labels)), set())
        if len(found) > 1:
            choices = named([self.nodes[node] for node in sorted(found)])
            raise InputError(f"{name!r} fits several concepts: write one of {choices}")
        return min(found, default=None)

    def _matches(self, name: str, labels: Sequence[str]) -> Iterator[set[int]]:
        """The nodes that fit the name, from the strictest reading to the loosest."""
        spellings = [
            list(zip(self.classes, labels, strict=True)),
            list(enumerate(self.nodes)),
            list(enumerate(self.plain_names(labels))),
        ]
        for kind in spellings:
            yield {node for node, spelling in kind if spelling == name}
        key = loosely(name)
        yield {node for kind in spellings for node, spelling in kind if loosely(spelling) == key}
        if self.is_wordnet:
            from semetric.taxonomy.wordnet import names_of_senses

            senses = names_of_senses(name)
            yield {node for node, concept in enumerate(self.nodes) if concept in senses}
        else:
            yield {n for n, node in enumerate(self.nodes) if loosely(unqualified(node)) == key}


def wordnet_taxonomy(
    concepts: Sequence[str], ic: str | None = None, unplaced: Sequence[str] = ()
) -> Taxonomy:
    """Those of the `concepts` that are among `unplaced` are plain names, and go under the root."""
    from semetric.taxonomy import wordnet  # nltk takes seconds to import

    plain = set(unplaced)
    classes = [name if name in plain else wordnet.synset(name).name() for name in concepts]
    pairs = wordnet.pairs_above([name for name in concepts if name not in plain])
    taxonomy = Taxonomy.from_pairs(pairs + [(name, WORDNET_ROOT) for name in unplaced], classes)
    counts = wordnet.occurrences([node for node in taxonomy.nodes if node not in plain], ic)
    taxonomy.information = [
        math.log(counts[WORDNET_ROOT] / counts.get(node, 1)) for node in taxonomy.nodes
    ]
    taxonomy.max_depth = WORDNET_DEPTH
    return taxonomy
