"""Changes to a model's stored taxonomy: new names, merged nodes, and the parts of a split class."""

import csv
import io
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TypeVar

from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files.lineages import lineages_table, read_lineages
from semetric.dataset.taxonomy_files.placement import place
from semetric.dataset.taxonomy_files.ranks import Lineage
from semetric.dataset.taxonomy_files.source import TaxonomySource, graph_of
from semetric.taxonomy.edges import Above

Value = TypeVar("Value")


def concepts_of(source: TaxonomySource, labels: Collection[str]) -> set[str]:
    """The names that stand above others in a user's own taxonomy."""
    if source.kind == "lineages":
        return {name for above in read_lineages(source.table)[1].values() for name in above} - {""}
    above = _graph(source, labels) if source.is_own else {}
    return {parent for parents in above.values() for parent in parents}


def renamed(
    source: TaxonomySource,
    labels: Collection[str],
    classes: Mapping[str, str],
    concepts: Mapping[str, str],
) -> TaxonomySource:
    """`labels` have their old names. A name keeps its place, unless its new name has one."""
    if source.kind == "wordnet":
        senses = with_keys(source.concepts, classes)
        guesses = with_keys({name: name in source.guessed for name in source.concepts}, classes)
        # A name that WordNet lacked gets a new chance under its new one.
        senses = {n: s for n, s in senses.items() if s or n not in classes.values()}
        return replace(source, concepts=senses, guessed=[name for name in senses if guesses[name]])
    if source.kind == "lineages":
        ranks, ancestors = read_lineages(source.table)
        ancestors = with_keys(_with_concepts(ancestors, concepts), classes)
        return replace(source, table=lineages_table(ranks, ancestors))
    if source.is_own and (classes or concepts):
        names = {same_text(old): new for old, new in {**concepts, **classes}.items()}
        return _with_graph(source, renamed_graph(_graph(source, labels), names))
    return source


def renamed_graph(above: Above, names: Mapping[str, str]) -> Above:
    """A node that is merged into another hands its children over, and leaves its own place."""
    # Through names that nobody has, so that two nodes can swap theirs.
    passing = {old: f"\0{old}" for old in names if old in above}
    above = {passing.get(n, n): [passing.get(p, p) for p in above[n]] for n in above}
    for old, own in passing.items():
        new, below = names[old], _descendants(above, own)
        parents = above.pop(own)
        if new not in above or new in below:
            above[new] = parents
        above = {
            name: list(dict.fromkeys(new if parent == own else parent for parent in over))
            for name, over in above.items()
        }
    return above


def with_parts(
    source: TaxonomySource, labels: Collection[str], parts: Mapping[str, str], gone: Collection[str]
) -> tuple[TaxonomySource, dict[str, str]]:
    """Place new labels by the class that their images came from, and say which were so placed.

    A label that the taxonomy knows stays there. The others go under their class if that is `gone`,
    and beside it otherwise.
    """
    if source.kind == "wordnet":
        found = place(source, [*labels, *parts]).taxonomy_source
        parts = {p: of for p, of in parts.items() if not found.concepts[p] or p in found.guessed}
        parts = {part: of for part, of in parts.items() if source.concepts.get(of)}
        senses = {part: source.concepts[of] for part, of in parts.items()}
        guessed = [*source.guessed, *(part for part, of in parts.items() if of in source.guessed)]
        return replace(source, concepts=source.concepts | senses, guessed=guessed), parts
    if source.kind == "lineages":
        ranks, above = read_lineages(source.table)
        parts = {p: of for p, of in parts.items() if not any(above.get(p, ())) and of in above}
        # Ranks leave no room for a further level.
        above |= {p: above[of] + (of,) * (of in gone and not ranks) for p, of in parts.items()}
        return replace(source, table=lineages_table(ranks, above)), parts
    graph = _graph(source, [*labels, *parts]) if source.is_own else {}
    parts = {
        p: of for p, of in parts.items() if same_text(p) not in graph and same_text(of) in graph
    }
    graph |= {p: [of] if of in gone else graph[same_text(of)] for p, of in parts.items()}
    return (_with_graph(source, graph) if parts else source), parts


def _graph(source: TaxonomySource, labels: Collection[str]) -> Above:
    return graph_of(source, map(same_text, labels))[0]


def _with_graph(source: TaxonomySource, above: Above) -> TaxonomySource:
    text = io.StringIO()
    rows = [[name, parent] for name, parents in above.items() for parent in parents or [""]]
    csv.writer(text, lineterminator="\n").writerows([["child", "parent"], *rows])
    return replace(source, table=text.getvalue())


def with_keys(values: Mapping[str, Value], names: Mapping[str, str]) -> dict[str, Value]:
    """Where several keys become one, the value is that of the key which was there, or the first."""
    moved = {new: values[old] for old, new in reversed([*names.items()]) if old in values}
    return moved | {key: value for key, value in values.items() if key not in names}


def _with_concepts(
    ancestors: Mapping[str, Lineage], names: Mapping[str, str]
) -> dict[str, Lineage]:
    """A concept that is merged into another of its rank moves there, with all that is below it."""
    staying = [above for above in ancestors.values() if names.keys().isdisjoint(above)]
    paths = {(n, above[n]): above[: n + 1] for above in staying for n in range(len(above))}

    def moved(above: Lineage) -> Lineage:
        for depth in reversed(range(len(above))):
            if above[depth] in names and (path := paths.get((depth, names[above[depth]]))):
                return (*path, *(names.get(name, name) for name in above[depth + 1 :]))
        return tuple(names.get(name, name) for name in above)

    return {label: moved(above) for label, above in ancestors.items()}


def _descendants(above: Above, name: str) -> set[str]:
    found = {name}
    while more := {child for child, parents in above.items() if found & {*parents}} - found:
        found |= more
    return found
