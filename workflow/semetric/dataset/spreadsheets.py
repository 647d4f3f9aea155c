"""CSV files as spreadsheets save them, and CSV that is safe to open in one."""

import csv
import io
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

from semetric.errors import InputError, named

DELIMITERS = ",;\t"
MOST_TITLE_ROWS = 10
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
    text = read_text(path)
    try:
        found = [start for d in DELIMITERS if (start := _find_header(text, d, is_header))]
        if not found:
            first = text.strip().partition("\n")[0][:80]
            raise InputError(f"{path}: expected a header with {expected}, but found {first!r}")
        _, headings, reader = min(found, key=lambda start: (start[0], -len(start[1])))
        sheet = Sheet(str(path), headings, [], [])
        header = sheet.header
        if repeated := sorted({name for name in header if name and header.count(name) > 1}):
            raise InputError(f"{path}: more than one column is named {named(repeated)}")
        for cells in reader:
            row = [as_typed(cell.strip()) for cell in cells]
            _refuse_open_quote(path, reader.line_num, header, row, reader.dialect.delimiter)
            if any(row[len(header) :]):
                raise InputError(
                    f"{path}, line {reader.line_num}: {len(row)} cells under {len(header)} "
                    f"columns. Put quotes around a value that holds {reader.dialect.delimiter!r}"
                )
            if any(row) and [cell.lower() for cell in row[: len(header)]] != header:
                sheet.rows.append((row + [""] * len(header))[: len(header)])
                sheet.lines.append(reader.line_num)
    except csv.Error as error:
        raise InputError(f"{path}: not valid CSV ({error}). Is a quote left open?") from None
    if not sheet.rows:
        raise InputError(f"{path}: no rows under the header")
    return sheet


def _find_header(
    text: str, delimiter: str, is_header: Callable[[list[str]], bool]
) -> tuple[int, list[str], Any] | None:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for _, cells in zip(range(MOST_TITLE_ROWS), reader, strict=False):
        header = [cell.strip() for cell in cells]
        while header and not header[-1]:
            header.pop()
        if is_header([heading.lower() for heading in header]):
            return reader.line_num, header, reader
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
        risky = any(isinstance(cell, str) and {";", "\t"} & set(cell) for cell in row)
        quoting: Any = csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL
        csv.writer(stream, lineterminator="\n", quoting=quoting).writerow(map(as_text, row))


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    stream = io.StringIO()
    write_rows(stream, rows)
    return stream.getvalue()
