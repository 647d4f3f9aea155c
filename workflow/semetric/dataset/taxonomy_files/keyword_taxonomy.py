"""Keywords as an images × keywords array, and the taxonomy above them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from semetric.dataset.taxonomy_files.source import TaxonomySource, keyword_parents


def words_in(tags: Iterable[str]) -> list[str]:
    return sorted({word for joined in tags for word in joined.split("|")} - {""})


@dataclass(frozen=True)
class KeywordTaxonomy:
    """An image with a keyword also has those of its ancestors that are keywords themselves."""

    parents: list[tuple[str, str]] = field(default_factory=list)  # (child, parent)
    taxonomy_source: TaxonomySource | None = (
        None  # a taxonomy file, kept for keywords that come later
    )

    @classmethod
    def under(cls, taxonomy_source: TaxonomySource) -> "KeywordTaxonomy":
        """Keywords are placed in a user's own taxonomy, and not in WordNet."""
        return cls(taxonomy_source=taxonomy_source if taxonomy_source.is_own else None)

    def grown(
        self, keywords: Sequence[str], parents: Iterable[tuple[str, str]]
    ) -> "KeywordTaxonomy":
        """With more edges, and with the file's edges above these keywords."""
        from_file = keyword_parents(self.taxonomy_source, keywords) if self.taxonomy_source else []
        return KeywordTaxonomy(sorted({*self.parents, *parents, *from_file}), self.taxonomy_source)

    @cached_property
    def _above(self) -> dict[str, list[str]]:
        above: dict[str, list[str]] = {}
        for child, parent in self.parents:
            above.setdefault(child, []).append(parent)
        return above

    def paths(self, keyword: str) -> list[list[str]]:
        """From a root down to the keyword: one through each of its parents, if it has any."""
        paths = [[keyword, parent] for parent in self._above.get(keyword, [])]
        for path in paths:
            while further := [name for name in self._above.get(path[-1], []) if name not in path]:
                path.append(further[0])
        return [path[::-1] for path in paths] or [[keyword]]

    def broader(self, keywords: Sequence[str]) -> list[str]:
        """The ancestors that are no keywords themselves, but for a root, which says nothing."""
        lines = [{*line} for line in self.ancestors(keywords)]
        roots = {name for name in set.intersection(*lines) if name not in self._above}
        return sorted(set.union(*lines) - roots - {*keywords})

    def ancestors(self, keywords: Sequence[str]) -> list[list[str]]:
        """Each keyword's ancestors, nearest first."""
        lines = [[keyword] for keyword in keywords]
        for line in lines:
            for name in line:  # grows as it is walked
                line += [parent for parent in self._above.get(name, []) if parent not in line]
        return [line[1:] for line in lines]

    def lineages(self, keywords: Sequence[str], most: int = 3) -> list[str]:
        """A few, by which a reader sees whether the taxonomy was understood."""
        lines = zip(keywords, self.ancestors(keywords), strict=True)
        return [f"lineage: {' > '.join([*up[::-1], word])}" for word, up in lines if up][:most]

    def indicators(self, tags: Sequence[str] | np.ndarray, vocabulary: Sequence[str]) -> np.ndarray:
        column = {word: position for position, word in enumerate(vocabulary)}
        implied = {
            word: [column[name] for name in (word, *line) if name in column]
            for word, line in zip(vocabulary, self.ancestors(vocabulary), strict=True)
        }
        mask = np.zeros((len(tags), len(vocabulary)), bool)
        for row, joined in enumerate(tags):
            mask[row, [n for word in joined.split("|") if word for n in implied[word]]] = True
        return mask
