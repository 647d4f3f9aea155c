"""Tables on standard output, as CSV or JSON."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from semetric.dataset.spreadsheets import write_rows

DIGITS = 4

Record = Mapping[str, object]


def print_table(records: Iterable[Record], form: str, header: Iterable[str] = ()) -> None:
    """`header` is for a table that turns out to have no row."""
    rows = [{name: _plain(value) for name, value in record.items()} for record in records]
    if form == "json":
        print(json.dumps(rows, ensure_ascii=False, indent=1))
    elif names := list(rows[0] if rows else header):
        write_rows(sys.stdout, [names, *([_cell(row.get(name)) for name in names] for row in rows)])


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
