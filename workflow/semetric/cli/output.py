"""Tables on standard output, as CSV or JSON."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from semetric.dataset.spreadsheets import write_rows

DIGITS = 4

Record = Mapping[str, object]


def print_table(records: Iterable[Record], form: str, header: Iterable[str] = ()) -> None:
    """Each row as it comes. `header` is for a table that turns out to have no row."""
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
    """A list that is closed also where the rows break off."""

    def write(before: str, row: Record) -> None:
        sys.stdout.write(before + json.dumps([row], ensure_ascii=False, indent=1)[1:-2])
        sys.stdout.flush()

    try:
        write("[", first)
        for row in others:
            write(",", row)
    finally:
        print("\n]")


def print_record(record: Record, form: str) -> None:
    """One row of CSV, or one JSON object."""
    if form == "json":
        print(
            json.dumps(
                {name: _plain(record[name]) for name in record}, ensure_ascii=False, indent=1
            )
        )
    else:
        print_table([record], form)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), DIGITS)
    return _plain(value.item()) if hasattr(value, "item") else value


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return "|".join(map(str, value)) if isinstance(value, list) else value
