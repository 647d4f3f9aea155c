"""Which columns of a table of vectors are dimensions.

A row number or a class code among them gives the labels away, and noise then scores well.
"""

import re
from collections import Counter
from collections.abc import Iterable
from string import digits

import numpy as np

from semetric.dataset.items import notice

NO_DIMENSION = re.compile(
    r"|#|unnamed: ?[\d.]+|level_\d+|\.\.\.\d+|__index_level_\d+__|.*[ _.-](id|idx)"
    r"|(id|idx|index|row|line|path|file|image|name|labels?|class|category|target|split|fold|group)"
    r"([ _.-]?(id|idx|index|no|nr|num|number|name|path|code))?"
)
# Rows that it takes to tell a counter from chance, where other columns hold fractions or counts.
FEWEST_AMONG_FRACTIONS, FEWEST_AMONG_COUNTS = 3, 12
FEWEST_DIMENSIONS_AROUND_A_CODE = 8


def is_text(name: str, cells: Iterable[str]) -> bool:
    """A column of words. One that is numbered, or holds any number, is a damaged dimension."""
    words = False
    for cell in filter(None, cells):
        if not cell[0].isalpha() or cell.lower() in ("nan", "inf", "na", "n/a"):
            return False
        words = True
    return words and name == name.rstrip(digits)


def dimensions(names: list[str], values: np.ndarray) -> tuple[list[int], list[str]]:
    """The columns to use, in order, and notices of those that are used in doubt."""
    whole = _whole_columns(values)
    stems = [name.rstrip(digits) for name in names]
    series = Counter(stem for stem, name in zip(stems, names, strict=True) if stem != name)
    numbered = np.array([s != n and series[s] > 1 for s, n in zip(stems, names, strict=True)], bool)
    stray = ~numbered & (2 * numbered.sum() > len(names))  # like y beside d0, d1, d2
    coded = whole & _varying(values) & (2 * whole.sum() < len(names))
    dropped = _counters(values, whole) | (stray & whole)
    # A header of plain numbers hides a label column that was joined to either end.
    if (coded & ~dropped).sum() == 1 and (~whole).sum() >= FEWEST_DIMENSIONS_AROUND_A_CODE:
        ends = np.flatnonzero(~dropped)[[0, -1]]
        dropped[ends] = coded[ends] & numbered[ends]
    kept = np.flatnonzero(~dropped).tolist()
    doubtful = [names[column] for column in kept if stray[column] or coded[column]]
    # Numbered columns count by their number, since some tools sort d10 before d2.
    if len({stems[column] for column in kept}) == 1 and numbered[kept].all():
        kept.sort(key=lambda column: int(names[column].removeprefix(stems[column])))
    return kept, notice(doubtful, "column", "unlike the others, but used as a dimension")


def counter_notices(vectors: np.ndarray) -> list[str]:
    """An array has no names to go by, so its columns all stay."""
    counters = np.flatnonzero(_counters(vectors, _whole_columns(vectors)))
    return notice(list(map(str, counters)), "column", "used as a dimension, but like a row number")


def _whole_columns(values: np.ndarray) -> np.ndarray:
    whole = values[0] == np.round(values[0])
    for column in np.flatnonzero(whole):
        own = values[:, column]
        whole[column] = np.isfinite(own).all() and (own == np.round(own)).all()
    return whole


def _varying(values: np.ndarray) -> np.ndarray:
    return (values != values[0]).any(axis=0)


def _counters(values: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Columns that number the rows, also after the rows were filtered or shuffled."""
    rows, counters = len(values), np.zeros_like(whole)
    fewest = FEWEST_AMONG_COUNTS if whole.all() else FEWEST_AMONG_FRACTIONS
    for column in np.flatnonzero(whole) if rows >= fewest else ():
        own = values[:, column]
        span, steps = np.ptp(own) + 1, np.diff(own)
        with_gaps = span <= 2 * rows or (steps > 0).all() or (steps < 0).all()
        if span == rows or (with_gaps and rows >= 4 * fewest):
            counters[column] = len(np.unique(own)) == rows
    return counters
