"""Tables as spreadsheets save them, and CSV that is safe to open in one."""

import csv
import io
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from semetric.dataset.workbooks import WORKBOOK_SUFFIXES, read_workbook
from semetric.errors import InputError, named

DELIMITERS = ",;\t"
MOST_TITLE_ROWS = 10
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Rows = Iterator[tuple[int, list[str]]]  # with their line numbers


class NoHeader(InputError):
    """A table lacks the columns that were looked for."""


@dataclass
class Sheet:
    path: str
    headings: list[str]  # as typed
    rows: list[list[str]]  # stripped, and as long as the header
    lines: list[int]

    @cached_property
    def header(self) -> list[str]:
        return [heading.lower() for heading in self.headings]

    def column(self, name: str) -> list[str]:
        position = self.header.index(name)
        return [row[position] for row in self.rows]


def read_text(path: str | Path) -> str:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if "\0" in text:
        raise InputError(f'{path}: not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8"')
    return text


def read_sheet(path: str | Path, is_header: Callable[[list[str]], bool], expected: str) -> Sheet:
    """The table under the first row that `is_header` accepts. Every cell stays a string."""
    is_workbook = Path(path).suffix.lower() in WORKBOOK_SUFFIXES
    try:
        headings, rows, delimiter = (_in_workbook if is_workbook else _in_csv)(
            path, is_header, expected
        )
        sheet = Sheet(str(path), headings, [], [])
        header = sheet.header
        if repeated := sorted(name for name, n in Counter(header).items() if name and n > 1):
            raise InputError(f"{path}: more than one column is named {named(repeated)}")
        for line, cells in rows:
            row = [as_typed(cell.strip()) for cell in cells]
            if delimiter:
                _refuse_open_quote(path, line, header, row, delimiter)
            if delimiter and any(row[len(header) :]):
                raise InputError(
                    f"{path}, line {line}: {len(row)} cells under {len(header)} "
                    f"columns. Put quotes around a value that holds {delimiter!r}"
                )
            if any(row[len(header) :]):
                raise InputError(f"{path}, row {line}: a cell stands under no heading")
            if any(row) and [cell.lower() for cell in row[: len(header)]] != header:
                sheet.rows.append((row + [""] * len(header))[: len(header)])
                sheet.lines.append(line)
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV ({error}). Is a quote left open?") from None
    if not sheet.rows:
        raise InputError(f"{path}: no rows under the header")
    return sheet


def _in_csv(
    path: str | Path, is_header: Callable[[list[str]], bool], expected: str
) -> tuple[list[str], Rows, str]:
    text, found = read_text(path), []
    for delimiter in DELIMITERS:
        rows = _csv_rows(text, delimiter)
        if start := _find_header(rows, is_header):
            found.append((start[0], -len(start[1]), (start[1], rows, delimiter)))
    if not found:
        first = text.strip().partition("\n")[0][:200]
        raise NoHeader(f"{path}: expected a header with {expected}, but found {first!r}")
    return min(found, key=lambda start: start[:2])[2]


def _csv_rows(text: str, delimiter: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return ((reader.line_num, cells) for cells in reader)


def _in_workbook(
    path: str | Path, is_header: Callable[[list[str]], bool], expected: str
) -> tuple[list[str], Rows, str]:
    sheets, found = read_workbook(path), {}
    for name, cells in sheets.items():
        rows = enumerate(cells, 1)
        if start := _find_header(rows, is_header):
            found[name] = start[1], rows, ""
    if len(found) > 1:
        raise InputError(
            f"{path}: the sheets {named(list(found))} each have such a table. "
            "Put their rows on one sheet, or hide the others"
        )
    if not found:
        first = next((row for cells in sheets.values() for row in cells if any(row)), [])
        raise NoHeader(f"{path}: expected a header with {expected}, but found {named(first)}")
    return found.popitem()[1]


def _find_header(
    rows: Rows, is_header: Callable[[list[str]], bool]
) -> tuple[int, list[str]] | None:
    for line, cells in islice(rows, MOST_TITLE_ROWS):
        header = [cell.strip() for cell in cells]
        while header and not header[-1]:
            header.pop()
        if is_header([heading.lower() for heading in header]):
            return line, header
    return None


def _refuse_open_quote(
    path: str | Path, line: int, header: list[str], row: list[str], delimiter: str
) -> None:
    """A quote left open swallows the following rows into one cell, and cuts its own row short."""
    if row and "\n" in row[-1] and row[-1].count(delimiter) >= len(header) - 1:
        start = row[-1].partition("\n")[0]
        raise InputError(f"{path}, above line {line}: the quote before {start!r} is never closed")


def same_text(text: str) -> str:
    """A key under which accents match however they are encoded (macOS decomposes file names)."""
    return unicodedata.normalize("NFC", text)


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Sets of names that differ only in case, width, spacing or a final period."""
    alike = defaultdict(list)
    for name in sorted(set(names)):
        plain = unicodedata.normalize("NFKC", name).casefold().replace("_", " ").rstrip(".")
        alike[" ".join(plain.split())].append(name)
    return [spellings for spellings in alike.values() if len(spellings) > 1]


def as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def as_typed(cell: str) -> str:
    """Undo `as_text`, so that our own files read back."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def write_rows(stream: TextIO, rows: Iterable[Sequence[Any]]) -> None:
    for row in rows:
        # Some locales split at semicolons or tabs, which would start a new cell inside a name.
        # A lone carriage return would start a new row.
        risky = any(isinstance(cell, str) and {";", "\t", "\r"} & set(cell) for cell in row)
        quoting: Any = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
        csv.writer(stream, lineterminator="\n", quoting=quoting).writerow(map(as_text, row))


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    stream = io.StringIO()
    write_rows(stream, rows)
    return stream.getvalue()
