"""A user's own taxonomy file: child,parent pairs, or one column per rank."""

from collections.abc import Sequence
from itertools import groupby, permutations

from semetric.dataset.spreadsheets import Sheet, look_alikes, read_sheet, same_text
from semetric.errors import InputError, named
from semetric.taxonomy.graph import Taxonomy

Pairs = list[tuple[str, str | None]]


def read_taxonomy(path: str, labels: Sequence[str], counts: Sequence[int]) -> Taxonomy:
    try:
        sheet = read_sheet(path, lambda header: {"child", "parent"} <= {*header}, "child,parent")
        children, parents = (map(same_text, sheet.column(name)) for name in ("child", "parent"))
        pairs: Pairs = [
            # A root may be written with no parent, with no child, or as its own parent.
            (child or parent, parent if child and child != parent else None)
            for child, parent in zip(children, parents, strict=True)
            if child or parent
        ]
    except InputError as error:
        if "expected a header" not in str(error):
            raise
        sheet = read_sheet(
            path, lambda header: sum(map(bool, header)) > 1, "child,parent or a column per rank"
        )
        pairs = _from_ranks(sheet, set(map(same_text, labels)))
    try:
        classes = [same_text(label) for label in labels]
        taxonomy = Taxonomy.from_pairs(pairs, classes, counts)
        _refuse_misspellings(pairs, set(classes), set(taxonomy.nodes))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return taxonomy


def _refuse_misspellings(pairs: Pairs, classes: set[str], used: set[str]) -> None:
    """Vessel beside vessel would split a family in two. A genus above its namesake is fine."""
    edges = set(pairs)
    for spellings in look_alikes({name for pair in pairs for name in pair if name} - classes):
        if used & {*spellings} and not edges & {*permutations(spellings, 2)}:
            raise InputError(f"{named(spellings)} look alike: spell them the same, or rename one")


def _from_ranks(sheet: Sheet, labels: set[str]) -> Pairs:
    """Ranks run from broad to narrow, or the reverse: the labels are at the narrow end."""
    columns = [number for number, name in enumerate(sheet.header) if name]
    filled = ([same_text(row[c]) for c in columns if row[c]] for row in sheet.rows)
    # A short lineage is often padded by repeating its last name.
    lineages = [[name for name, _ in groupby(names)] for names in filled if names]
    if sum((line[0] in labels) - (line[-1] in labels) for line in lineages) > 0:
        lineages = [lineage[::-1] for lineage in lineages]

    # A name is one node only under the same ancestors: "other" may stand in many branches.
    ends = {tuple(lineage) for lineage in lineages}
    ending_labels = {end[-1] for end in ends} & labels
    node_of: dict[tuple[str, ...], str] = {}
    taken: set[str] = set()
    pairs: Pairs = []
    for lineage in sorted(ends):
        for depth, name in enumerate(lineage, 1):
            path = lineage[:depth]
            if path not in node_of:
                is_class = name in labels and (path in ends or name not in ending_labels)
                shared = not is_class and (name in taken or name in labels)
                node_of[path] = f"{name} ({' > '.join(path[:-1]) or 'top'})" if shared else name
                taken.add(name)
                pairs.append((node_of[path], node_of.get(path[:-1])))
    return pairs
