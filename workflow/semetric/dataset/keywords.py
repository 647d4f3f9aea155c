"""Cells of keywords, as people and photo managers write them: flat lists and hierarchies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from semetric.dataset.items import notice
from semetric.dataset.list_cells import Cell, with_lists
from semetric.dataset.spreadsheets import same_text

Lineage = tuple[str, ...]  # a keyword after its ancestors

SEPARATORS = "\n;,"  # beside "|"; the first that a column holds counts, so "a, b; c" is two
MOST_ASTRAY = 0.2  # a hierarchy may file a few words, like "orange", in two places


@dataclass(frozen=True)
class KeywordCells:
    rows: list[list[Lineage]]
    notices: list[str]


def read_keywords(cells: Sequence[Cell], column: str, hierarchical: bool = False) -> KeywordCells:
    """Split a column. Its separator is chosen once for all rows, and any but "|" is reported."""
    cells = with_lists(cells, column)
    texts = [cell for cell in cells if isinstance(cell, str)]
    separator = next((sign for sign in SEPARATORS if any(sign in text for text in texts)), "")
    if not (separator or hierarchical or any("|" in text for text in texts)):
        words = {word for text in texts for word in text.split()}
        separator = " " * (len(words) < len({*texts} - {""}))  # then the cells are combinations
    rows = [_lineages(cell, separator) for cell in cells]
    if hierarchical:
        return KeywordCells(rows, [])
    barred = [text for text in texts if "|" in text]
    if barred and all(text.endswith("|") for text in texts if text):  # which leaves no doubt
        return KeywordCells([_lineages(cell, "|") for cell in cells], [])
    if barred and not _is_hierarchy(barred, separator, rows):
        flat = [_lineages(cell, "|") for cell in cells]
        nested = {lineage for row in rows for lineage in row if len(lineage) > 1}
        doubt = (
            f"of {column!r} read as flat keywords, though they fit a hierarchy (if they are one, "
            "name the column HierarchicalSubject)"
        )
        doubts = notice(barred, "cell", doubt) if len(nested) > 1 and _fit_a_tree(rows) else []
        return KeywordCells(flat, doubts + _unsplit(cells, flat))
    if barred:
        reading = f"of {column!r} read as hierarchies, with {separator!r} between keywords"
        return KeywordCells(rows, notice(barred, "cell", reading))
    split = [text for text in texts if separator and separator in text]
    reading = f"of {column!r} split at {separator!r} (to keep one whole, end it with '|')"
    return KeywordCells(rows, notice(split, "cell", reading) + _unsplit(cells, rows))


def leaves(lineages: Sequence[Lineage], known: Sequence[Lineage]) -> set[str]:
    """A row's keywords, less those that are only there as ancestors: Lightroom repeats them."""
    ancestors = {same_text(word) for lineage in known for word in lineage[:-1]}
    ancestors -= {same_text(lineage[-1]) for lineage in known if len(lineage) > 1}
    return {lineage[-1] for lineage in lineages if same_text(lineage[-1]) not in ancestors}


def lineage_of(keyword: str) -> Lineage:
    return tuple(filter(None, map(str.strip, keyword.split("|"))))


def look_joined(names: Collection[str], sign: str) -> list[str]:
    """Those names that seem to be several, with the sign between them.

    Their parts stand alone elsewhere, or are so few that the names must be their combinations.
    """
    parts_of = {name: {*map(str.strip, name.split(sign))} - {""} for name in names if name}
    joined = sorted(name for name, parts in parts_of.items() if len(parts) > 1)
    if len(set().union(*parts_of.values())) < len(parts_of):
        return joined
    alone = parts_of.keys()
    if sign == " ":  # most names of two words are one name, like "sea lion"
        return [name for name in joined if parts_of[name] <= alone]
    uses = Counter(part for parts in parts_of.values() for part in parts)
    return [n for n in joined if parts_of[n] & alone or all(uses[p] > 1 for p in parts_of[n])]


def _lineages(cell: Cell, separator: str) -> list[Lineage]:
    if isinstance(cell, str):
        cell = tuple(cell.split(separator)) if separator else (cell,)
    return list(filter(None, map(lineage_of, cell)))


def _is_hierarchy(barred: list[str], separator: str, rows: list[list[Lineage]]) -> bool:
    """Both signs in one cell can also be flat keywords with a comma: "Paris, France|sky"."""
    mixed = [text.split(separator) for text in barred if separator and separator in text]
    if not mixed or any(text.endswith("|") for text in barred) or not _fit_a_tree(rows):
        return False
    nested = {lineage for row in rows for lineage in row if len(lineage) > 1}
    branches = len({lineage[0] for lineage in nested}) < len(nested)
    return branches or any(sum("|" in part for part in parts) > 1 for parts in mixed)


def _fit_a_tree(rows: list[list[Lineage]]) -> bool:
    """In a hierarchy a word always follows the same words. Flat keywords mix freely."""
    lineages = [lineage for row in rows for lineage in row]
    places = defaultdict(set)
    for lineage in set(lineages):
        for depth, word in enumerate(lineage):
            places[word].add(lineage[:depth])
    nested = [lineage for lineage in lineages if len(lineage) > 1]
    astray = sum(any(len(places[word]) > 1 for word in lineage) for lineage in nested)
    return astray <= MOST_ASTRAY * len(nested)


def _unsplit(cells: Sequence[Cell], rows: list[list[Lineage]]) -> list[str]:
    """Keywords that may be several, joined by another sign than the column's."""
    typed = [row for cell, row in zip(cells, rows, strict=True) if isinstance(cell, str)]
    words = {lineage[-1] for row in typed for lineage in row}
    doubtful = {sign: [word for word in words if sign in word] for sign in SEPARATORS}
    if all(len(row) < 2 for row in typed):
        uses = Counter(part for word in words for part in {*word.split()})
        doubtful[" "] = [
            word
            for word in words
            if " " in word and (words & {*word.split()} or all(uses[p] > 1 for p in word.split()))
        ]
    return [
        sentence
        for sign, found in doubtful.items()
        for sentence in notice(
            sorted(found), "keyword", f"kept whole in spite of {sign!r} (put '|' between keywords)"
        )
    ]
