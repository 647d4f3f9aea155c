"""Tables on standard output, as CSV or JSON. Both are UTF-8, whatever a file's name is."""

import json
import math
import re
import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from semetric.dataset.spreadsheets import write_rows
from semetric.errors import warn

DIGITS = 4
STRAY_BYTE = re.compile("[\udc80-\udcff]")  # how Python holds a name's byte that is not UTF-8

Record = Mapping[str, object]


def print_table(records: Iterable[Record], form: str, header: Iterable[str] = ()) -> None:
    """Print each row as it comes. `header` is for a table that turns out to have no row."""
    rows = ({name: _plain(value) for name, value in record.items()} for record in records)
    if (first := next(rows, None)) is None:
        if form == "json":
            print("[]")
        elif names := list(header):
            write_rows(sys.stdout, [names])
    elif form == "json":
        _print_json(first, rows)
    else:
        write_rows(sys.stdout, [list(first)])
        for row in chain([first], rows):
            write_rows(sys.stdout, [[_cell(row.get(name)) for name in first]])
            sys.stdout.flush()


def _print_json(first: Record, others: Iterable[Record]) -> None:
    """Print a list, and close it also where the rows break off."""

    def write(before: str, row: Record) -> None:
        sys.stdout.write(before + _json([row])[1:-2])
        sys.stdout.flush()

    try:
        write("[", first)
        for row in others:
            write(",", row)
    finally:
        print("\n]")


def print_record(record: Record, form: str) -> None:
    """Print one row of CSV, or one JSON object."""
    if form == "json":
        print(_json({name: _plain(record[name]) for name in record}))
    else:
        print_table([record], form)


def _json(value: object) -> str:
    """A stray byte becomes a JSON escape, from which Python gets the file's true name back."""
    text = json.dumps(value, ensure_ascii=False, indent=1)
    return text.encode(errors="backslashreplace").decode()


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), DIGITS)
    if isinstance(value, (list, tuple)):
        return list(map(_plain, value))
    return _plain(value.item()) if hasattr(value, "item") else value


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = "|".join(map(str, value))
    if isinstance(value, str) and not value.isascii() and STRAY_BYTE.search(value):
        value = value.encode(errors="surrogateescape").decode(errors="backslashreplace")
        warn(f"this name is not UTF-8, so the CSV spells out its bytes. Rename it: {value}")
    return value
