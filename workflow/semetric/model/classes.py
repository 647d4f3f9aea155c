"""The classes that a classifier knows by name, and how they are related."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files.placement import label_words, place
from semetric.dataset.taxonomy_files.source import TaxonomySource
from semetric.errors import named
from semetric.taxonomy.graph import Taxonomy

LINEAGES_SHOWN = 3


@dataclass(frozen=True)
class Classes:
    labels: np.ndarray  # sorted
    taxonomy: Taxonomy
    taxonomy_source: TaxonomySource | None = None  # what places further labels; format 1 kept none
    notices: list[str] = field(default_factory=list)
    descriptions: dict[str, str] = field(default_factory=dict)
    prompts: list[str] = field(default_factory=list)  # for an image-text model

    @classmethod
    def placed(
        cls,
        labels: Iterable[str],
        taxonomy_source: TaxonomySource,
        descriptions: dict[str, str] | None = None,
        lenient: bool = False,
    ) -> "Classes":
        names, described = sorted(set(labels)), descriptions or {}
        found, prompts = place(taxonomy_source, names, lenient=lenient), []
        for name, (words, parent) in zip(names, label_words(found, names), strict=True):
            kind = f", a kind of {parent}" if parent and parent.lower() != words.lower() else ""
            prompts.append(
                f"a photo of {words}{kind}. {described.get(same_text(name), '')}".strip()
            )
        unused = sorted(described.keys() - set(map(same_text, names)))
        notices = found.notices + [f"described, but no class: {named(unused)}"] * bool(unused)
        return cls(
            np.array(names, object),
            found.taxonomy,
            found.taxonomy_source,
            notices,
            described,
            prompts,
        )

    def with_labels(self, labels: Iterable[str]) -> "Classes":
        """These classes and more. One that the taxonomy lacks goes under its root."""
        new = sorted(set(labels) - set(self.labels))
        if not new:
            return self
        if self.taxonomy_source:
            return self.placed(
                [*self.labels, *new], self.taxonomy_source, self.descriptions, lenient=True
            )
        old, names = self.taxonomy, np.array([*self.labels, *new], object)
        nodes, order = (
            [*old.classes, *range(len(old.nodes), len(old.nodes) + len(new))],
            names.argsort(),
        )
        taxonomy = Taxonomy(
            old.nodes + new,
            old.parents + [[0]] * len(new),
            [nodes[own] for own in order],
            old.information + [max(old.information)] * len(new),
            old.max_depth,
        )
        return Classes(names[order], taxonomy)

    def numbers(self, labels: Sequence[str] | np.ndarray) -> np.ndarray:
        """Each label's position."""
        position = {label: number for number, label in enumerate(self.labels)}
        return np.array([position[label] for label in labels], int)

    def similarity(self, measure: str, training_labels: np.ndarray) -> np.ndarray:
        """Outside WordNet, a concept's information comes from how many training images it has."""
        if not self.taxonomy_source or self.taxonomy_source.kind == "wordnet":
            return self.taxonomy.similarity(measure)
        images = np.bincount(self.numbers(training_labels), minlength=len(self.labels)).clip(1)
        information = np.log(images.sum() / (images @ self.taxonomy.under)).tolist()
        return replace(self.taxonomy, information=information).similarity(measure)

    def lineages(self) -> list[str]:
        """A few, by which a reader sees whether the taxonomy was understood."""
        if self.taxonomy_source and self.taxonomy_source.kind == "flat":
            return []
        shown = np.unique(np.linspace(0, len(self.labels) - 1, LINEAGES_SHOWN).astype(int))
        labels = self.labels.tolist()
        return [f"lineage: {self.taxonomy.lineage_text(own, labels)}" for own in shown.tolist()]
