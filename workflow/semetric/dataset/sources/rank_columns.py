"""A manifest's columns of ranks, such as department and family, as each label's ancestors."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from semetric.dataset.items import notice
from semetric.dataset.keywords import Lineage
from semetric.dataset.list_cells import Cell
from semetric.dataset.sources.text_table import TextTable
from semetric.dataset.spreadsheets import look_alikes, same_text
from semetric.dataset.taxonomy_files.columns import is_empty
from semetric.errors import InputError, named

MOST_ASTRAY = 0.1  # of the rows. A real catalogue misfiles a few


def astray(broad: Sequence[str], narrow: Sequence[str]) -> float:
    """The share of rows whose broad name is not the usual one for their narrow name."""
    above = _counts_above(broad, narrow)
    rows = sum(counts.total() for counts in above.values())
    return 1 - sum(max(counts.values()) for counts in above.values()) / rows if rows else 0


def read_ancestors(
    table: TextTable, ranks: Sequence[str], labels: Sequence[str], settled: bool
) -> tuple[tuple[str, ...], dict[str, Lineage], list[str]]:
    """The ranks from broad to narrow, each label's usual ancestors, and notices.

    Ranks that a model has `settled` keep their order, however few rows there are to judge it by.
    """
    cells = {rank: rank_cells(table, rank.lower(), labels) for rank in ranks}
    notices = []
    if not settled:
        for rank in (rank for rank in ranks if astray(cells[rank], labels) > MOST_ASTRAY):
            label, found = max(_counts_above(cells[rank], labels).items(), key=lambda x: len(x[1]))
            raise InputError(
                f"{table.name}: {rank!r} is no rank, since the labels do not nest in it: {label!r} "
                f"is under {named(sorted(found), 4)}. --field {rank} predicts it beside the label"
            )
        if _misnesting(cells, ranks) > MOST_ASTRAY >= _misnesting(cells, ranks[::-1]):
            ranks = ranks[::-1]
            notices.append(f"the ranks nest the other way round, so read as {' > '.join(ranks)}")
    places: dict[str, Counter[Lineage]] = defaultdict(Counter)
    for label, *above in zip(labels, *(cells[rank] for rank in ranks), strict=True):
        if label:
            places[label][tuple(above)] += 1
    ancestors = {label: _usual(found) for label, found in places.items()}
    torn = [
        " > ".join([*usual, label])
        for label, usual in sorted(ancestors.items())
        if not all(_fits(place, usual) for place in places[label])
    ]
    gaps = sorted(label for label, usual in ancestors.items() if not all(usual))
    alike = [" / ".join(names) for rank in ranks for names in look_alikes(cells[rank])]
    notices += notice(torn, "label", "filed in several places, and put where most rows have it")
    notices += notice(gaps, "label", "with an empty rank, which takes the name below it")
    notices += [f"ranks that look alike but count as different: {named(alike)}"] * bool(alike)
    return tuple(ranks), ancestors, notices


def listed_ancestors(cells: Sequence[Cell], labels: Sequence[str]) -> dict[str, Lineage]:
    """Each label's usual ancestors, where an export gives them as a list in each row."""
    places = Counter(zip(labels, map(tuple, cells), strict=True))
    ranked = sorted(places, key=lambda place: (bool(place[1]), places[place], place))
    ancestors = {label: tuple(filter(None, above)) for label, above in ranked if label}
    return ancestors if any(ancestors.values()) else {}


def rank_cells(table: TextTable, column: str, labels: Sequence[str]) -> list[str]:
    """NA and its like are empty, unless they are the row's label too."""
    rows = zip(table.texts(column), labels, strict=True)
    return ["" if is_empty(cell) and cell != label else same_text(cell) for cell, label in rows]


def _counts_above(broad: Sequence[str], narrow: Sequence[str]) -> dict[str, Counter[str]]:
    above: dict[str, Counter[str]] = defaultdict(Counter)
    for (parent, child), count in Counter(zip(broad, narrow, strict=True)).items():
        if parent and child:
            above[child][parent] = count
    return above


def _misnesting(cells: dict[str, list[str]], ranks: Sequence[str]) -> float:
    return max((astray(cells[up], cells[down]) for up, down in pairwise(ranks)), default=0)


def _fits(place: Lineage, usual: Lineage) -> bool:
    return all(name in ("", other) for name, other in zip(place, usual, strict=True))


def _usual(places: Counter[Lineage]) -> Lineage:
    """The place that most rows agree with. A row with an empty rank agrees with any name there."""

    def support(candidate: Lineage) -> tuple[int, int]:
        rows = sum(count for place, count in places.items() if _fits(place, candidate))
        return rows, sum(map(bool, candidate))

    return max(sorted(places), key=support)
