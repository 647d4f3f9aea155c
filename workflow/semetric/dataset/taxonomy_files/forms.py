"""A user's own taxonomy file: which form it has, and the graph that it describes."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import permutations

from semetric.dataset.spreadsheets import NoHeader, look_alikes, read_sheet, same_text
from semetric.dataset.taxonomy_files.columns import Column, is_empty
from semetric.dataset.taxonomy_files.pairs import NAME_WORDS, names_a_parent, read_pairs
from semetric.dataset.taxonomy_files.ranks import KNOWN_RANKS, read_ranks
from semetric.errors import InputError, named
from semetric.taxonomy.edges import Above, parents_by_name, with_ancestors

HEADING_WORDS = {*NAME_WORDS, *KNOWN_RANKS, "id", "class", "category", "group", "kind", "level"}
LINEAGE_IN_A_CELL = re.compile(r"\w\s*([>|;]|/.*/|::)\s*\w")
ADDRESS = re.compile(r"(\w+://|urn:)\S+")  # an id, however many slashes it has


def read_table(path: str) -> str:
    """The file as plain CSV, without its title, dialect or padding."""
    expected = "child,parent or a column per rank"
    try:
        # A title may have two cells as well, so a header that is plainly one comes first.
        sheet = read_sheet(path, _is_plain_header, expected)
    except NoHeader:
        sheet = read_sheet(path, lambda row: sum(map(bool, row)) > 1, expected)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([sheet.header, *sheet.rows])
    return text.getvalue()


def _is_plain_header(row: list[str]) -> bool:
    parents = set(filter(names_a_parent, row))
    return len(HEADING_WORDS & {*row} - parents) >= (1 if parents else 3)


def read_graph(table: str, labels: set[str], padded: bool) -> tuple[Above, list[str]]:
    """Each node's parents, and notices. The labels help to tell which column is which."""
    header, *rows = filter(None, csv.reader(io.StringIO(same_text(table))))
    columns = [Column(name, tuple(row[n] for row in rows)) for n, name in enumerate(header)]
    _refuse_missing_header(columns, labels)
    _refuse_lineages_in_cells(columns, labels)
    has_parents = any(map(names_a_parent, header)) and "grandparent" not in header
    reading = read_pairs(columns, labels) if has_parents else read_ranks(columns, labels, padded)
    above = parents_by_name(reading.pairs)
    used = with_ancestors(above, labels)
    _refuse_misspellings(above, labels, set(used))

    notices = reading.notices
    if several := [name for name, parents in used.items() if len(parents) > 1]:
        notices.append(
            f"several parents: {named(several)}, the first under {named(used[several[0]])}. "
            "If one name stands for two things, give each a name of its own"
        )
    cells = {cell for column in columns if not column.is_note for cell in column.cells}
    if marks := sorted(c for c in cells if c.isalpha() and is_empty(c) and c not in above):
        notices.append(f"{named(marks)} is read as an empty cell")
    return above, notices


def _refuse_missing_header(columns: Sequence[Column], labels: set[str]) -> None:
    if any(HEADING_WORDS & {*column.words} or names_a_parent(column.heading) for column in columns):
        return
    names = {name.lower() for name in labels.union(*(column.names for column in columns))}
    if found := [column.heading for column in columns if column.heading in names]:
        raise InputError(
            f"the first row holds {named(found)}, as if it were data: "
            "put a header above it, such as child,parent or the ranks' names"
        )


def _refuse_lineages_in_cells(columns: Sequence[Column], labels: set[str]) -> None:
    """Taken for names, whole lineages would leave one level of unrelated groups."""
    for column in columns:
        if column.is_note or column.names & labels:
            continue
        is_path = {"path", "lineage", "hierarchy", "taxonomy"} & {*column.words}
        joined = [n for n in column.names if LINEAGE_IN_A_CELL.search(n) or (is_path and "/" in n)]
        joined = [name for name in joined if not ADDRESS.fullmatch(name)]
        is_read = names_a_parent(column.heading) or len(columns) == 2
        if is_read and 2 * len(joined) >= len(column.names) > 0:
            raise InputError(
                f"{column.heading!r} holds several names in a cell, as in {min(joined)[:80]!r}: "
                "write a column per rank, or a row per child and parent"
            )


def _refuse_misspellings(above: Above, labels: set[str], used: set[str]) -> None:
    """Vessel beside vessel would split a family in two. A genus above its namesake is fine."""
    for spellings in look_alikes(above.keys() - labels):
        nested = any(parent in above[child] for child, parent in permutations(spellings, 2))
        if used & {*spellings} and not nested:
            raise InputError(f"{named(spellings)} look alike: spell them the same, or rename one")
