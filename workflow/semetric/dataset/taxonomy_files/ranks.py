"""A taxonomy with a row per lineage and a column per rank, in any order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from semetric.dataset.taxonomy_files.columns import Column, Reading, is_empty
from semetric.dataset.taxonomy_files.pairs import by_name
from semetric.errors import InputError, named
from semetric.taxonomy.edges import Pair, refuse_too_deep
from semetric.taxonomy.names import loosely, qualified

# Not `class`, which as often heads the labels.
KNOWN_RANKS = ["kingdom", "phylum", "subphylum", "order", "suborder", "superfamily", "family"]
KNOWN_RANKS += ["subfamily", "tribe", "genus", "species", "subspecies"]
KNOWN_RANKS += ["grandparent", "parent", "child"]
LABEL_HEADINGS = ("label", "labels", "leaf")
FILE_HEADINGS = ("path", "file", "filename", "file_name", "image")
MOST_NAMESAKES = 0.25  # of a rank's names, which may stand in several branches

Lineage = tuple[str, ...]


def read_ranks(columns: Sequence[Column], labels: set[str], padded: bool) -> Reading:
    """If the rows are `padded`, a name that is repeated along one is a single node."""
    ranks = _rank_columns(_with_binomials(columns, labels), labels)
    kept = {column.heading for column in ranks}
    unused = [
        c.heading or "a column with no heading"
        for c in columns
        if c.heading not in kept and c.names and not ((c.is_id or c.is_note) and c.is_numeric)
    ]
    notices = [f"{named(unused)} not taken for a rank"] if unused else []
    if len(ranks) < 2:
        raise InputError("expected child,parent or at least two columns of ranks")
    written, ranks = ranks, _broad_to_narrow(ranks, labels)
    order = " > ".join(column.heading for column in ranks)
    by_headings = all(column.heading in (*KNOWN_RANKS, "class") for column in ranks[:-1])
    if ranks not in (written, written[::-1]) and not by_headings:
        notices.append(f"read as {order}. If that is wrong, write the columns from broad to narrow")
    if len(ranks) == 2 and _chained(*ranks):
        notices.append(f"names stand in both columns, so each row is read as one edge, {order}")
        return Reading(by_name(ranks[1], ranks[0], labels).pairs, notices)

    lineages = _lineages(ranks, labels, padded)
    refuse_too_deep(max(map(len, lineages), default=0))
    _refuse_shared_species(ranks, labels)
    pairs, split = nodes_of(lineages, labels)
    if split:
        notices.append(f"read as {order}, with a separate node for each place of {named(split)}")
    return Reading(pairs, notices)


def _with_binomials(columns: Sequence[Column], labels: set[str]) -> list[Column]:
    """A label such as Athene noctua spans the columns genus and species."""
    by_heading = {column.heading: column for column in columns}
    if not {"genus", "species"} <= by_heading.keys():
        return list(columns)
    genus, species = by_heading["genus"], by_heading["species"]
    spelt = {loosely(label): label for label in labels.difference(*(c.cells for c in columns))}
    rows = zip(genus.cells, species.cells, strict=True)
    cells = tuple(word and spelt.get(loosely(first + word), word) for first, word in rows)
    return [Column("species", cells) if column is species else column for column in columns]


def _rank_columns(columns: Sequence[Column], labels: set[str]) -> list[Column]:
    """Those that are neither ids nor notes, unless the labels are theirs."""
    filled = [column for column in columns if column.names or labels & {*column.cells} - {""}]
    plain = [c for c in filled if not (c.is_id or c.is_note or c.is_numeric)]
    if len(plain) > 2 and plain[0] is filled[0] and _holds_codes(plain[0]):
        del plain[0]
    holder = max(
        filled,
        key=lambda c: (len(c.names & labels), c.heading in LABEL_HEADINGS, c in plain, not c.is_id),
        default=None,
    )
    if holder and not holder.names & labels and holder.heading not in LABEL_HEADINGS:
        holder = None

    def is_rank(column: Column) -> bool:
        if column is holder:
            return True
        if column in plain:
            # Beside ids that are the labels, a name is the same node again.
            return not (holder and holder not in plain and column.heading == "name")
        # Ids are a rank only where they group the rows as no column of names does.
        groups = len(column.names) < sum(not is_empty(cell) for cell in column.cells)
        twin = any(_one_to_one(column, other) for other in plain)
        return bool(column.heading) and not column.is_note and groups and not twin

    ranks = list(filter(is_rank, filled))
    if holder and len(ranks) > 2:
        ranks = _nesting(ranks, holder, labels)
    # Until a label is found, the ids may be the labels.
    return filled if len(ranks) < 2 and holder is None else ranks


def _nesting(ranks: list[Column], holder: Column, labels: set[str]) -> list[Column]:
    """Without the columns that cut across the others, as colours cut across products."""
    doubted = [c for c in ranks if c is not holder and c.heading not in KNOWN_RANKS]
    is_narrowest = holder.heading in LABEL_HEADINGS
    attributes = [
        column
        for column in doubted
        if column.heading in FILE_HEADINGS
        or (_spreads(holder, column, labels) and (is_narrowest or _spreads(column, holder)))
    ]
    above = [column for column in ranks if column is not holder and column not in attributes]
    nested = {c for c in above if any(not _cross(c, other) for other in above if other is not c)}
    # The first column may be the broadest rank, whose branches repeat names: men and women.
    attributes += [c for c in above[1:] if c in doubted and nested and c not in nested]
    if len(ranks) - len(attributes) < 2:
        raise InputError(
            f"{named([column.heading for column in attributes])} cannot be ranks, since "
            f"{holder.heading!r} does not nest in them"
        )
    return [column for column in ranks if column not in attributes]


def _cross(one: Column, other: Column) -> bool:
    return _spreads(one, other) and _spreads(other, one)


def _spreads(narrow: Column, broad: Column, only: set[str] | None = None) -> bool:
    """Whether many of the narrow column's names stand beside several of the broad one's."""
    wanted = narrow.names & (only or set()) or narrow.names
    pairs = {*zip(narrow.cells, broad.cells, strict=True)}
    places = Counter(name for name, above in pairs if name in wanted and not is_empty(above))
    return sum(count > 1 for count in places.values()) > max(1, MOST_NAMESAKES * len(places))


def _holds_codes(column: Column) -> bool:
    """A different code in each row, such as A17, is an id under any heading."""
    coded = all(any(map(str.isdigit, cell)) for cell in column.cells)
    return coded and len(column.names) == len(column.cells) > 1


def _one_to_one(one: Column, other: Column) -> bool:
    return (
        len({*one.cells}) == len({*other.cells}) == len({*zip(one.cells, other.cells, strict=True)})
    )


def _broad_to_narrow(ranks: list[Column], labels: set[str]) -> list[Column]:
    """The file's order or its reverse, unless the headings or the nesting speak for another."""
    rows = set(zip(*(column.cells for column in ranks), strict=True))
    # A row of one name fits either direction.
    telling = [row for row in rows if len({cell for cell in row if not is_empty(cell)}) > 1]
    hits = [Counter(row[n] for row in telling if row[n] in labels) for n in range(len(ranks))]
    leaf = _leaf_position(ranks, hits)
    rest = [column for n, column in enumerate(ranks) if n != leaf]
    last = [] if leaf is None else [ranks[leaf]]
    if leaf == 0 or (leaf is None and len(ranks[0].names) > len(ranks[-1].names)):
        rest.reverse()
    by_size = sorted(rest, key=lambda column: len(column.names))
    orders = list(map(_known_ranks_sorted, [rest, rest[::-1], rest[1:] + rest[:1], by_size]))
    conflicts = list(map(_conflicts, orders))
    # Real ranks have a few namesakes too, so a small gain is no reason to reorder, least of all
    # where the file ends in its labels.
    tolerated = 2 * min(conflicts) + (leaf == len(ranks) - 1)
    return orders[conflicts.index(min(conflicts)) if conflicts[0] > tolerated else 0] + last


def _leaf_position(ranks: Sequence[Column], hits: Sequence[Counter[str]]) -> int | None:
    """The column of labels that belongs at the narrow end, if there is one."""
    headings = [column.heading for column in ranks]
    for position, heading in enumerate(headings):
        if heading in LABEL_HEADINGS and (hits[position] or not any(hits)):
            return position
    position = max(range(len(ranks)), key=lambda n: (len(hits[n]), len(ranks[n].names), n))
    found = hits[position]
    # Labels that each head many rows are groups, with finer names below them.
    are_leaves = found and 2 * sum(count > 1 for count in found.values()) <= len(found)
    at_an_end = position in (0, len(ranks) - 1) or headings[position] == "name"
    return position if are_leaves and at_an_end else None


def _known_ranks_sorted(order: Sequence[Column]) -> list[Column]:
    known = [column for column in order if column.heading in KNOWN_RANKS]
    if len({column.heading in KNOWN_RANKS[-3:] for column in known}) > 1:
        return list(order)  # a parent has no fixed place among biology's ranks
    known.sort(key=lambda column: KNOWN_RANKS.index(column.heading))
    return [known.pop(0) if column.heading in KNOWN_RANKS else column for column in order]


def _conflicts(order: Sequence[Column]) -> int:
    """How many places the names have beyond one each. In a tree, read downwards, none."""
    conflicts, places = 0, [0] * len(order[0].cells)
    for column in order:
        names = ["" if is_empty(cell) else cell for cell in column.cells]
        numbers: dict[tuple[int, str], int] = {}
        places = [numbers.setdefault(at, len(numbers)) for at in zip(places, names, strict=True)]
        conflicts += sum(bool(name) for _, name in numbers) - len(column.names)
    return conflicts


def _chained(broad: Column, narrow: Column) -> bool:
    """Whether one row's child is another's parent, as in a list of edges."""
    rows = zip(broad.cells, narrow.cells, strict=True)
    edges = [row for row in rows if row[0] != row[1] and not any(map(is_empty, row))]
    return bool({parent for parent, _ in edges} & {child for _, child in edges})


def _lineages(ranks: Sequence[Column], labels: set[str], padded: bool) -> set[Lineage]:
    lineages: set[Lineage] = set()
    marked: dict[str, set[Lineage]] = defaultdict(set)
    hits = [len(column.names & labels) for column in ranks]
    # The family Watches above the class Watches is a rank of its own.
    whole = labels if hits[-1] == max(hits) and not padded else set()
    for row in zip(*(column.cells for column in ranks), strict=True):
        lineage = tuple(cell for cell in row if not is_empty(cell))
        if row[-1] not in whole:
            lineage = tuple(name for name, _ in groupby(lineage))
        lineages.add(lineage)
        if row[-1] and is_empty(row[-1]) and row[-1] in labels:
            marked[row[-1]].add(lineage)
    for label, places in marked.items():
        # Where a row already ends in a label, its NA is more likely an empty rank.
        places = {place for place in places if not labels & {*place[-1:]}} or places
        if len(places) > 1:
            raise InputError(f"{label!r} is a label and ends several rows: leave empty ranks blank")
        lineages.add((*places.pop(), label))
    return lineages - {()}


def _refuse_shared_species(ranks: Sequence[Column], labels: set[str]) -> None:
    """A species word means nothing without its genus: noctua is an owl, and a moth."""
    if ranks[-1].heading not in ("species", "epithet", "specific epithet", "specificepithet"):
        return
    genera = defaultdict(set)
    for genus, word in zip(ranks[-2].cells, ranks[-1].cells, strict=True):
        if word in labels and not is_empty(word) and not is_empty(genus):
            genera[word].add(genus)
    for word, found in genera.items():
        if len(found) > 1:
            raise InputError(
                f"the label {word!r} is a species of {named(sorted(found))}: "
                f"label the images in full, as '{min(found)} {word}', or delete the other rows"
            )


def nodes_of(lineages: set[Lineage], labels: set[str]) -> tuple[list[Pair], list[str]]:
    """The edges, and the names above labels that were split: "other" may be in many branches."""
    ending_labels = {lineage[-1] for lineage in lineages} & labels
    node_of: dict[Lineage, str] = {}
    taken: set[str] = set()
    pairs: list[Pair] = []
    for lineage in sorted(lineages):
        for depth, name in enumerate(lineage, 1):
            path = lineage[:depth]
            if path not in node_of:
                is_class = name in labels and (path in lineages or name not in ending_labels)
                shared = not is_class and (name in taken or name in labels)
                node_of[path] = qualified(name, " > ".join(path[:-1]) or "top") if shared else name
                taken.add(name)
                pairs.append((node_of[path], node_of.get(path[:-1])))
    used = {path[:n] for path in node_of if path[-1] in labels for n in range(1, len(path))}
    places = Counter(path[-1] for path in used)
    return pairs, sorted(name for name, count in places.items() if count > 1)
