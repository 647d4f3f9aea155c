"""A table of text with named columns, from a file or from a DataFrame."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from semetric.dataset.keywords import Cell
from semetric.dataset.spreadsheets import read_sheet
from semetric.errors import InputError, named

if TYPE_CHECKING:
    import pandas as pd

REVIEWED = "semetric_review"  # the column that marks what the review page saved


@dataclass(frozen=True)
class TextTable:
    name: str  # for messages
    folder: str  # where relative paths start
    columns: Mapping[str, Sequence[Cell]]  # by heading in lower case
    unit: str  # "line" or "row"
    numbers: Sequence[str]
    own: Mapping[str, Sequence[Cell]] = field(default_factory=dict)  # as they were found and headed
    export: str = ""  # the program whose layout this was
    used: frozenset[str] = frozenset()  # columns that were read under another name, or say nothing
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def heading(self, column: str) -> str:
        return next((heading for heading in self.own if heading.lower() == column), column)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def cells(self, column: str) -> Sequence[Cell]:
        """An absent column is empty."""
        return self.columns[column] if column in self else [""] * len(self)

    def texts(self, column: str) -> list[str]:
        """A column that holds one value a row."""
        cells = self.cells(column)
        if any(isinstance(cell, tuple) for cell in cells):
            raise InputError(
                f"{self.name}: {self.heading(column)!r} holds lists, which only labels may"
            )
        return list(map(str, cells))

    def with_columns(self, columns: Mapping[str, Sequence[Cell]], *used: str) -> "TextTable":
        return replace(self, columns={**self.columns, **columns}, used=self.used | {*used})

    def without(self, *names: str) -> "TextTable":
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def saying(self, *notices: str) -> "TextTable":
        return replace(self, notices=(*self.notices, *notices))

    def rows(self, rows: Sequence[int]) -> "TextTable":
        columns, own = (
            {name: [cells[row] for row in rows] for name, cells in each.items()}
            for each in (self.columns, self.own)
        )
        return replace(self, columns=columns, own=own, numbers=[self.numbers[row] for row in rows])

    @classmethod
    def of(
        cls, name: str, folder: str, own: Mapping[str, Sequence[Cell]], unit: str, numbers: Iterable
    ) -> "TextTable":
        columns = {heading.lower(): cells for heading, cells in own.items()}
        return cls(name, folder, columns, unit, list(map(str, numbers)), own)


def file_table(path: str, is_header: Callable[[list[str]], bool], expected: str) -> TextTable:
    sheet = read_sheet(path, is_header, expected)
    own = {heading: sheet.column(heading.lower()) for heading in sheet.headings}
    if REVIEWED in sheet.header:  # an apostrophe keeps a spreadsheet from making 7 of 007
        own = {name: [cell.removeprefix("'") for cell in cells] for name, cells in own.items()}
    return TextTable.of(path, os.path.dirname(path), own, "line", sheet.lines)


def frame_table(frame: "pd.DataFrame", index_names: Sequence[str]) -> TextTable:
    """The index counts as a column if it has one of `index_names`, and no column has."""
    series = [frame.iloc[:, position] for position in range(frame.shape[1])]
    header = [str(name).strip().lower() for name in frame.columns]
    if repeated := sorted({name for name in header if header.count(name) > 1}):
        raise InputError(f"the DataFrame: more than one column is named {named(repeated)}")
    index = str(frame.index.name).lower()
    if index in index_names and {*header}.isdisjoint(index_names):
        series.insert(0, frame.index.to_series())
    own = {str(column.name).strip(): _FrameColumn(column) for column in series}
    return TextTable.of("the DataFrame", "", own, "row", frame.index)


def as_cell(value: object) -> Cell:
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return tuple(_text(word) for word in value if word is not None and word == word)
    return "" if value is None else _text(value)


class _FrameColumn(Sequence[Cell]):
    """Turned into text on first use, since a frame may have many columns that nothing reads."""

    def __init__(self, series: "pd.Series") -> None:
        self.series = series

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, rows: Any) -> Any:
        return self._cells[rows]

    @cached_property
    def _cells(self) -> list[Cell]:
        column, missing = self.series, self.series.isna()
        # One gap makes pandas turn whole numbers into floats, and class 1 is not class 1.0.
        if column.dtype.kind == "f" and missing.any() and (column.dropna() % 1 == 0).all():
            column = column.astype("Int64")
        return ["" if gap else as_cell(value) for value, gap in zip(column, missing, strict=True)]


def _text(value: object) -> str:
    return (os.fsdecode(value) if isinstance(value, bytes) else str(value)).strip()
