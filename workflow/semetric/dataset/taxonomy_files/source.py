"""What the user says of the labels' relations: WordNet's senses, an own taxonomy, or nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from semetric.dataset.items import Listing, notice
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files.concepts import read_concepts
from semetric.dataset.taxonomy_files.forms import read_graph, read_table
from semetric.dataset.taxonomy_files.lineages import lineages_graph, lineages_table, read_lineages
from semetric.errors import InputError, named
from semetric.taxonomy.edges import Above, with_ancestors
from semetric.taxonomy.names import loosely


@dataclass(frozen=True)
class TaxonomySource:
    """All that places a label. Stored models keep it, so that an update can add classes."""

    kind: str  # "wordnet", "flat", "own" (a taxonomy file) or "lineages" (from the labels' table)
    name: str = ""  # the taxonomy file's base name, for messages
    table: str = ""  # the rows as plain CSV, unused branches included
    concepts: dict[str, str] = field(default_factory=dict)  # by label; "" is under the root
    guessed: list[str] = field(default_factory=list)  # labels whose concept is a guess
    within: str = ""
    ic: str = ""  # the path of an information content file

    @property
    def is_own(self) -> bool:
        return self.kind in ("own", "lineages")

    def grown(self, new: "TaxonomySource | None") -> tuple["TaxonomySource", list[str]]:
        """With the lineages that a later table gives, and a notice of the labels that it moves."""
        if not new or not self.kind == new.kind == "lineages":
            return self, []
        (ranks, known), (new_ranks, given) = read_lineages(self.table), read_lineages(new.table)
        if len(ranks) != len(new_ranks):
            return self, []
        # A row with an empty rank does not take a known label out of its place.
        taken = {label: up for label, up in given.items() if label not in known or all(up)}
        moved = [
            " > ".join([*above, label])
            for label, above in sorted(taken.items())
            if known.get(label, above) != above
        ]
        grown = replace(self, table=lineages_table(ranks, known | taken))
        return grown, notice(moved, "label", "moved in the taxonomy")


def read_taxonomy_source(
    taxonomy: str | None = None,
    concepts: str | None = None,
    within: str | None = None,
    ic: str | None = None,
) -> TaxonomySource:
    """From the config keys of these names. `taxonomy` is a file or "flat"; WordNet without it."""
    if not taxonomy:
        given, guessed = read_concepts(concepts) if concepts else ({}, [])
        return TaxonomySource(
            "wordnet", concepts=given, guessed=guessed, within=within or "", ic=str(ic or "")
        )
    settings = {"concepts": concepts, "within": within, "ic": ic}
    if idle := [key for key, value in settings.items() if value]:
        raise InputError(f"{named(idle)} is for WordNet, and cannot go with a `taxonomy`")
    if taxonomy == "flat":
        return TaxonomySource("flat")
    return TaxonomySource("own", Path(taxonomy).name, read_table(taxonomy))


def listed_taxonomy_source(listing: Listing, name: str) -> TaxonomySource | None:
    """The taxonomy that a table's ranks or an export's hierarchy give, if they give one."""
    if not listing.ancestors:
        return None
    table = lineages_table(listing.options.ranks, listing.ancestors)
    return TaxonomySource("lineages", Path(name).name, table)


def graph_of(
    taxonomy_source: TaxonomySource, labels: Iterable[str], padded: bool = False
) -> tuple[Above, list[str]]:
    try:
        if taxonomy_source.kind == "lineages":
            return lineages_graph(taxonomy_source.table), []
        return read_graph(taxonomy_source.table, set(labels), padded)
    except InputError as error:
        raise InputError(f"{taxonomy_source.name}: {error}") from None


def spelt_otherwise(names: Iterable[str], nodes: Iterable[str]) -> dict[str, str]:
    """Node → name, where they differ only in case or separators and no other node does so."""
    alike = defaultdict(list)
    for node in nodes:
        alike[loosely(node)].append(node)
    return {alike[loosely(name)][0]: name for name in names if len(alike[loosely(name)]) == 1}


def keyword_parents(
    taxonomy_source: TaxonomySource, keywords: Sequence[str]
) -> list[tuple[str, str]]:
    """The (child, parent) edges above those keywords that an own taxonomy has, as they spell it."""
    if not taxonomy_source.is_own:
        return []
    spelt = {same_text(keyword): str(keyword) for keyword in keywords}
    above, _ = graph_of(taxonomy_source, spelt, padded=True)
    lacking = [keyword for name, keyword in spelt.items() if name not in above]
    if alike := spelt_otherwise(lacking, above.keys() - spelt.keys()):
        spelt |= alike
        above, _ = graph_of(taxonomy_source, spelt, padded=True)
    return [
        (spelt.get(name, name), spelt.get(parent, parent))
        for name, parents in with_ancestors(above, spelt).items()
        for parent in parents
    ]


def other_concepts(taxonomy_source: TaxonomySource) -> list[str]:
    """Every name in an own taxonomy, used or not."""
    if not taxonomy_source.is_own:
        return []
    if taxonomy_source.kind == "lineages":
        ancestors = read_lineages(taxonomy_source.table)[1]
        return sorted({*ancestors}.union(*ancestors.values()) - {""})
    return sorted(graph_of(taxonomy_source, [])[0])
