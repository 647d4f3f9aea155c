"""A model's classes and keywords after an update, each in its place in the taxonomy."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from semetric.dataset.data import Data
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files import editing
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.dataset.taxonomy_files.source import TaxonomySource, graph_of
from semetric.errors import named, warn
from semetric.model.classes import Classes
from semetric.model.classifier import Classifier
from semetric.model.history import CONCEPTS, History
from semetric.tasks.renaming import Renaming

FEWEST_IN_A_PART = 3  # images. Fewer that leave a class for a new one are mere corrections


@dataclass(frozen=True)
class Placing:
    """All that an update is told about names and places."""

    data: Data
    renaming: Renaming
    history: History  # with this update's new names
    taxonomy: TaxonomySource | None  # one that replaces the model's
    changes: list[str] = field(default_factory=list)

    def classes(
        self, old: Classifier, column: str, labels: np.ndarray, corrected: pd.DataFrame
    ) -> Classes:
        """A class that had no image keeps its place. One that has lost its last image goes."""
        names, is_main = self.renaming.of_column(column), column == "label"
        before = self.renaming.after(old.classes.labels, column)
        waiting = before - self.renaming.after(old.training.items.labels, column)
        after = {*labels, *waiting, *(self.data.listing.imageless if old.text and is_main else [])}
        given = self._given(after, column) if is_main else None
        if not (source := given):
            assert old.classes.taxonomy_source
            concepts = self.renaming.of_column(CONCEPTS) if is_main else {}
            source = editing.renamed(
                old.classes.taxonomy_source, old.classes.labels.tolist(), names, concepts
            )
            source, moves = source.grown(self.data.taxonomy_source if is_main else None)
            self.changes.extend(moves)
            source = self._with_parts(source, before, after, corrected)
        keys = {same_text(name): same_text(new) for name, new in names.items()}
        descriptions = editing.with_keys(old.classes.descriptions, keys)
        classes = Classes.placed(after, source, descriptions, lenient=not given)
        if given or after - before:
            warn(*(notice for notice in classes.notices if notice not in old.classes.notices))
        return classes

    def keywords(
        self, old: KeywordTaxonomy, before: list[str], tags: np.ndarray
    ) -> KeywordTaxonomy:
        words, names, source = words_in(tags), self.renaming.of_column("tags"), old.taxonomy_source
        if given := self._given({*words}, "tags"):
            return KeywordTaxonomy.under(given).grown(words, self.data.listing.keyword_parents)
        above: dict[str, list[str]] = {name: [] for name in before}
        for child, parent in old.parents:
            above.setdefault(child, []).append(parent)
            above.setdefault(parent, [])
        above = editing.renamed_graph(above, names)
        parents = [(child, parent) for child in above for parent in above[child]]
        tree = KeywordTaxonomy(parents, source and editing.renamed(source, before, names, names))
        return tree.grown(words, self.data.listing.keyword_parents)

    def _given(self, labels: set[str], column: str) -> TaxonomySource | None:
        """A taxonomy file may still have the names from before a renaming."""
        if not self.taxonomy or not self.taxonomy.is_own:
            return self.taxonomy
        renames = self.history.renames
        names = renames.get(CONCEPTS, {}) | renames.get(column, {})
        nodes = graph_of(self.taxonomy, map(same_text, [*labels, *names]))[0] if names else {}
        names = {old: new for old, new in names.items() if old in nodes and new not in nodes}
        return editing.renamed(self.taxonomy, [*labels, *names], names, {})

    def _with_parts(
        self, source: TaxonomySource, before: set[str], after: set[str], corrected: pd.DataFrame
    ) -> TaxonomySource:
        if not (parts := _parts(corrected, after - before, before - after)):
            return source
        # A class that goes to one new label is as good as renamed, and leaves no concept behind.
        gone = [of for of in before - after if [*parts.values()].count(of) > 1]
        source, placed = editing.with_parts(source, sorted(before), parts, gone)
        for whole in sorted({*placed.values()}):
            own = sorted(part for part, of in placed.items() if of == whole)
            self.changes.append(f"gave {named(own)} the place of {whole!r} in the taxonomy")
        return source


def _parts(corrected: pd.DataFrame, new: set[str], gone: set[str]) -> Mapping[str, str]:
    """For each new class that was split off an old one, that class."""
    moved, parts = corrected[corrected["after"].isin(new) & (corrected["before"] != "")], {}
    for label, origins in moved.groupby("after")["before"]:
        counts = origins.value_counts()
        whole, count = counts.index[0], counts.iloc[0]
        if 2 * count > len(origins) and (whole in gone or count >= FEWEST_IN_A_PART):
            parts[str(label)] = whole
    return parts
