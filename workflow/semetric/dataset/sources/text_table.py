"""A table of text with named columns, from a file or from a DataFrame."""

import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from semetric.dataset.list_cells import Cell
from semetric.dataset.spreadsheets import read_sheet, read_text
from semetric.errors import InputError, named

if TYPE_CHECKING:
    import pandas as pd

REVIEWED = "semetric_review"  # the column that marks what the review page saved
# Columns that an export's reader may add: why a row gives no label, and its label's ancestors.
UNLABELLED, ANCESTORS = "semetric_unlabelled", "semetric_ancestors"
GUESSED = "semetric_guessed"  # among the used columns, where no heading said which has the labels
PURPOSES = {"path": "images", "id": "ids", "label": "labels", "labels": "keywords"}
PURPOSES |= {"group": "groups", "split": "split", "remove": "removals", ANCESTORS: "taxonomy"}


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
    doubts: tuple[str, ...] = ()  # notices that matter only where the labels are used
    # For a role, the column that was taken for it, and what a notice calls that.
    taken: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    other_headings: Sequence[str] = ()  # as typed, of columns that were joined from other files

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, column: object) -> bool:
        return column in self.columns

    def heading(self, column: str) -> str:
        typed = (*self.own, *self.other_headings)
        return next((heading for heading in typed if heading.lower() == column), column)

    def taken_column(self, role: str) -> str:
        """The heading of the column that has this role."""
        return self.heading(self.taken.get(role, ("", ""))[0] or role)

    def reading(self, chosen: Collection[str]) -> list[str]:
        """Notices of what an export's reader took for what, unless the user has `chosen` it all."""
        if not self.export or self.taken.keys() <= {*chosen}:
            return []
        parts = [f"{how} for the {PURPOSES[role]}" for role, (_, how) in self.taken.items()]
        return [f"read {self.name} as {self.export}, taking {', '.join(parts)}", *self.doubts]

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

    def with_columns(self, columns: Mapping[str, Sequence[Cell]]) -> "TextTable":
        return replace(self, columns={**self.columns, **columns})

    def translated(self, export: str) -> "TextTable":
        return replace(self, export=export)

    def taking(
        self, role: str, column: str, cells: Sequence[Cell] | None = None, called: str = ""
    ) -> "TextTable":
        """With a manifest's column `role`, which is `column` or the `cells` made from it."""
        taken = {**self.taken, role: (column, called or repr(self.heading(column)))}
        cells = self.cells(column) if cells is None else cells
        return replace(self.with_columns({role: cells}).using(column), taken=taken)

    def using(self, *columns: str) -> "TextTable":
        return replace(self, used=self.used | {*columns})

    def leaving_out(self, reasons: Sequence[str]) -> "TextTable":
        """With a reason for each row whose label must not be learned, and "" for the others."""
        return self.with_columns({UNLABELLED: reasons})

    def without(self, *names: str) -> "TextTable":
        return replace(
            self,
            columns={n: c for n, c in self.columns.items() if n not in names},
            taken={r: how for r, how in self.taken.items() if r not in names},
        )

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


def read_json(path: str) -> Any:
    """The content of a JSON file, or the list of a JSON Lines file's records."""
    text, line = read_text(path), 0
    if "\\u0000" in text:
        raise InputError(f"{path}: a text holds the character \\u0000, which no name can have")
    try:
        if not path.lower().endswith(".jsonl"):
            return json.loads(text)
        records = []
        for line, record in enumerate(text.split("\n")):  # noqa: B007
            records += [json.loads(record)] if record.strip() else []
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {line + error.lineno}: not valid JSON ({error.msg})"
        ) from None
    except RecursionError:
        raise InputError(f"{path}: the JSON is nested too deeply") from None
    return records


def records_table(
    path: str, records: Any, unit: str = "record", hidden: Sequence[str] = ()
) -> TextTable:
    """A column for each key. The `hidden` ones are not the user's own."""
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise InputError(f"{path}: expected COCO, or a list with a record for each image")
    keys = list(dict.fromkeys(key for record in records for key in record))
    _require_distinct(path, [key.strip().lower() for key in keys])
    own = {key.strip(): [as_cell(record.get(key)) for record in records] for key in keys}
    table = TextTable.of(path, os.path.dirname(path), own, unit, range(1, len(records) + 1))
    return replace(table, own={key: cells for key, cells in own.items() if key not in hidden})


def frame_table(frame: "pd.DataFrame", index_names: Sequence[str]) -> TextTable:
    """The index counts as a column if it has one of `index_names`, and no column has."""
    series = [frame.iloc[:, position] for position in range(frame.shape[1])]
    header = [str(name).strip().lower() for name in frame.columns]
    _require_distinct("the DataFrame", header)
    index = str(frame.index.name).lower()
    if index in index_names and {*header}.isdisjoint(index_names):
        series.insert(0, frame.index.to_series())
    own = {str(column.name).strip(): _FrameColumn(column) for column in series}
    return TextTable.of("the DataFrame", "", own, "row", frame.index)


def _require_distinct(name: str, header: list[str]) -> None:
    if repeated := sorted(heading for heading, count in Counter(header).items() if count > 1):
        raise InputError(f"{name}: more than one column is named {named(repeated)}")


def as_cell(value: object) -> Cell:
    """Nested records and lists become JSON, which is how a file would hold them."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    words = list(value) if isinstance(value, list | tuple | set | frozenset) else None
    if isinstance(value, dict) or any(isinstance(word, dict | list) for word in words or ()):
        return json.dumps(words or value, ensure_ascii=False, default=_plain)
    if words is not None:
        return tuple(_text(word) for word in words if word is not None and word == word)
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


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _text(value: object) -> str:
    return (os.fsdecode(value) if isinstance(value, bytes) else str(value)).strip()
