"""Place labels in WordNet, in the user's own taxonomy, or side by side.

WordNet is imported only where it is used, since nltk takes seconds to load.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files.concepts import concepts_text
from semetric.dataset.taxonomy_files.lineages import read_lineages
from semetric.dataset.taxonomy_files.source import TaxonomySource, graph_of, spelt_otherwise
from semetric.errors import InputError, named
from semetric.taxonomy.edges import Pair
from semetric.taxonomy.graph import ADDED_ROOT, Taxonomy, wordnet_taxonomy
from semetric.taxonomy.names import is_concept, plain_words, qualified, synset_word, unqualified


@dataclass(frozen=True)
class Placement:
    taxonomy: Taxonomy  # its classes are in the order of the labels
    taxonomy_source: (
        TaxonomySource  # with these labels' concepts settled, so that more cannot move them
    )
    notices: list[str]


def place(
    taxonomy_source: TaxonomySource,
    labels: Sequence[str],
    counts: Sequence[int] | None = None,
    lenient: bool = False,
) -> Placement:
    """A label that an own taxonomy lacks is an error or, if `lenient`, goes under the root."""
    labels = [str(label) for label in labels]
    if not labels:
        raise InputError("there are no labels to place in a taxonomy")
    if taxonomy_source.kind == "wordnet":
        return _in_wordnet(taxonomy_source, labels)
    if taxonomy_source.is_own:
        return _in_own(taxonomy_source, labels, counts, lenient)
    side_by_side = [(label, None) for label in labels]
    return Placement(Taxonomy.from_pairs(side_by_side, labels, counts), taxonomy_source, [])


def _in_wordnet(taxonomy_source: TaxonomySource, labels: list[str]) -> Placement:
    from semetric.dataset.taxonomy_files.guesses import choose_concepts, notices_of

    choices = choose_concepts(
        labels, taxonomy_source.concepts, taxonomy_source.guessed, taxonomy_source.within
    )
    # Quoted, so that a label that is spelt like a synset cannot be taken for that node.
    nodes = [c.concept or (repr(c.label) if is_concept(c.label) else c.label) for c in choices]
    unplaced = [node for node, choice in zip(nodes, choices, strict=True) if not choice.concept]
    guessed = [*taxonomy_source.guessed, *(choice.label for choice in choices if choice.guessed)]
    settled = replace(
        taxonomy_source,
        concepts=taxonomy_source.concepts | {choice.label: choice.concept for choice in choices},
        guessed=list(dict.fromkeys(guessed)),
    )
    notices = notices_of(choices, taxonomy_source.concepts, taxonomy_source.within)
    return Placement(
        wordnet_taxonomy(nodes, taxonomy_source.ic or None, unplaced), settled, notices
    )


def _in_own(
    taxonomy_source: TaxonomySource, labels: list[str], counts: Sequence[int] | None, lenient: bool
) -> Placement:
    classes = [same_text(label) for label in labels]
    above, notices = graph_of(taxonomy_source, classes)
    pairs: list[Pair] = [(name, None) for name in above]
    pairs += [(name, parent) for name, parents in above.items() for parent in parents]
    if missing := [name for name in classes if name not in above]:
        alike = spelt_otherwise(missing, above.keys() - {*classes})
        hint = f" (it has {named(list(alike))})" if alike else ""
        problem = f"the taxonomy lacks {named(missing)}{hint}"
        if not lenient:
            raise InputError(f"{taxonomy_source.name}: {problem}")
        notices.append(f"{problem}: put under the root, related to no other label")
        roots = [name for name, parents in above.items() if not parents]
        has_ranks = taxonomy_source.kind == "lineages"
        ranks = read_lineages(taxonomy_source.table)[0] if has_ranks else []
        for name in missing:
            # Under ranks it stands in for each of them, so that its lineage has them all.
            line = [qualified(name, " > ".join([name] * n) or "top") for n in range(len(ranks))]
            top = roots[0] if len(roots) == 1 and not ranks else None
            pairs += zip([*line, name], [top, *line], strict=True)
    taxonomy = Taxonomy.from_pairs(pairs, classes, counts)
    return Placement(
        taxonomy, taxonomy_source, [f"{taxonomy_source.name}: {notice}" for notice in notices]
    )


def concepts_table(placement: Placement, labels: Sequence[str]) -> str:
    """The text of a concepts file for labels placed in WordNet, with their guesses marked."""
    from semetric.dataset.taxonomy_files.guesses import choose_concepts

    settled = placement.taxonomy_source
    if settled.kind != "wordnet":
        raise ValueError("only labels placed in WordNet have a concepts file")
    return concepts_text(choose_concepts(labels, settled.concepts, settled.guessed, settled.within))


def label_words(placement: Placement, labels: Sequence[str]) -> list[tuple[str, str]]:
    """Each label and its parent concept in plain words. The root, as a parent, is ""."""
    taxonomy = placement.taxonomy
    words = []
    for label, lineage in zip(labels, taxonomy.lineages(), strict=True):
        parent = taxonomy.nodes[lineage[-2]] if len(lineage) > 2 else ""
        own = taxonomy.nodes[lineage[-1]] if taxonomy.is_wordnet and is_concept(label) else label
        words.append((_in_words(own), _in_words(unqualified(parent))))
    return words


def lineage_names(
    taxonomy: Taxonomy, labels: Sequence[str], taxonomy_source: TaxonomySource | None
) -> list[str]:
    """What to call each node within a lineage, where its position already tells namesakes apart.

    The family "Watches (Accessories)" above the class "Watches" is plain "Watches" there.
    """
    names = taxonomy.plain_names(labels)
    if not taxonomy_source or not taxonomy_source.is_own:
        return names
    paths: list[list[str]] = []
    for node, (name, parents) in enumerate(zip(taxonomy.nodes, taxonomy.parents, strict=True)):
        above = paths[parents[0]] if parents else []
        bare = name.removesuffix(qualified("", " > ".join(above) or "top"))
        paths.append([] if name == ADDED_ROOT else [*above, bare])
        if bare != name and node not in taxonomy.classes:
            below = compress(labels, taxonomy.under[:, node])
            if taxonomy_source.kind == "lineages" or bare in map(same_text, below):
                names[node] = bare
    return names


def _in_words(name: str) -> str:
    if is_concept(name):
        from semetric.taxonomy.wordnet import names_of_senses

        if senses := names_of_senses(name):
            return synset_word(senses.pop())
    return plain_words(name)
