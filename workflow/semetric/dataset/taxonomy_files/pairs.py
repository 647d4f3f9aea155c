"""A taxonomy with a row per node and a column for its parent, by name or by id."""

import re
from collections import defaultdict
from collections.abc import Sequence

from semetric.dataset.taxonomy_files.columns import Column, Reading, is_empty
from semetric.errors import InputError, named
from semetric.taxonomy.edges import Pair
from semetric.taxonomy.names import qualified

PARENT_HEADING = re.compile(r"(.*[\W_])?(parent|broader|hypernym|is[ _-]?a$|subclass[ _]?of)")
NAME_WORDS = ("child", "label", "name", "scientificname", "node", "term", "taxon", "concept")
ROOT_IDS = {"0", "-1"}


def names_a_parent(heading: str) -> bool:
    return bool(PARENT_HEADING.match(heading))


def read_pairs(columns: Sequence[Column], labels: set[str]) -> Reading:
    parents = [column for column in columns if names_a_parent(column.heading)]
    others = [c for c in columns if c not in parents and (not c.is_note or c.names & labels)]
    if not others:
        raise InputError("no column names the children: expected a header with child,parent")
    by_id = [column for column in parents if column.is_id]
    if len(by_id) > 1 or len(parents) - len(by_id) > 1:
        raise InputError(
            f"{named([column.heading for column in parents])} all name parents: "
            "keep one such column, and write a row for each parent"
        )
    parent = (by_id or parents)[0]
    child = max(others, key=lambda c: (len(c.names & labels), not c.is_id, _name_priority(c)))
    # The parents are written as the column that shares most with them writes its own.
    wanted = set(map(_as_id, parent.names))
    key = max(
        (column for column in others if column.heading or column is child),
        key=lambda c: (
            len(wanted & set(map(_as_id, c.names))),
            parent.is_id and c.is_id,
            c is child,
        ),
    )
    if key is child:
        reading = by_name(child, parent, labels)
    elif not wanted & set(map(_as_id, key.names)):
        # No parent has a row of its own, so the parents are one level of groups.
        reading = by_name(child, min(parents, key=lambda column: column.is_id), labels)
    else:
        reading = Reading(_by_key(key, child, parent, labels))
    unused = [c.heading for c in others if c not in (key, child) and not c.is_id and c.names]
    if unused:
        reading.notices.append(
            f"read as {child.heading!r} under {parent.heading!r}; {named(unused)} not used"
        )
    return reading


def _name_priority(column: Column) -> int:
    return max(
        (len(NAME_WORDS) - NAME_WORDS.index(w) for w in column.words if w in NAME_WORDS), default=0
    )


def by_name(child: Column, parent: Column, labels: set[str]) -> Reading:
    rows = list(zip(child.cells, parent.cells, strict=True))
    if child.is_numeric and parent.is_numeric:
        spelt = {_as_id(name): name for name in child.names}
        rows = [(name, spelt.get(_as_id(above), above)) for name, above in rows]
    # NA is North America where it has a parent of its own, and is not itself a class.
    real = {name for name, above in rows if name and not is_empty(above)} - labels
    pairs: list[Pair] = []
    for name, above in rows:
        above = "" if is_empty(above) and above not in real else above
        # A root may be written with no parent, with no child, or as its own parent.
        if name or above:
            pairs.append((name or above, above if name and above and name != above else None))
    return Reading(pairs)


def _by_key(key: Column, child: Column, parent: Column, labels: set[str]) -> list[Pair]:
    ids, above = (list(map(_as_id, column.cells)) for column in (key, parent))
    name_of: dict[str, str] = {}
    for own, name in zip(ids, child.cells, strict=True):
        if not own:
            raise InputError(f"{name!r} has no {key.heading!r}")
        if name_of.setdefault(own, name or own) != (name or own):
            raise InputError(f"{key.heading} {own!r} is both {name_of[own]!r} and {name!r}")
    outside = {*above} - name_of.keys()
    has_root = any(own == over for own, over in zip(ids, above, strict=True)) or len(outside) > 1
    # A table may lack the row of its one root, as a branch cut from a larger tree does.
    if has_root and (lost := sorted(i for i in outside - ROOT_IDS if not is_empty(i))):
        raise InputError(f"{parent.heading} {named(lost)} is the {key.heading} of no row")

    owners = defaultdict(list)
    for own, name in name_of.items():
        owners[name].append(own)
    inner = set(above)
    for name, sharing in owners.items():
        if len(sharing) > 1:
            leaves = [own for own in sharing if own not in inner]
            if name in labels and len(leaves) != 1:
                raise InputError(f"the label {name!r} fits {key.heading} {named(sharing)}")
            for own in sharing:
                if name not in labels or own in inner:
                    name_of[own] = qualified(name, own)
    return [
        (name_of[own], name_of.get(over) if over != own else None)
        for own, over in zip(ids, above, strict=True)
    ]


def _as_id(cell: str) -> str:
    """pandas writes 3.0 for 3 in a column that has an empty cell."""
    return cell.removesuffix(".0") if cell.removesuffix(".0").lstrip("-").isdigit() else cell
