"""Cells that hold a whole list, as Python, NumPy, R, JSON and databases print one."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from semetric.errors import InputError

Cell = str | tuple[str, ...]  # text to split, or a list of whole keywords

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
ENTRY = rf"{QUOTED}|-?\d+(?:\.\d*)?|None|null|nan|NA"
# NumPy prints no commas, and from version 2 wraps each entry of a plain list in its type.
TYPED_ENTRY = re.compile(rf"(?:np\.\w+\(({ENTRY})\)|({ENTRY}))(?:[\s,]+|$)")
BRACKETED = re.compile(
    r"\[(.*)\]|\{(.*)\}|c?\((\s*['\"].*)\)|array\(\[(.*)\](?:,\s*dtype=.*)?\)", re.DOTALL
)
LIST_KEYS = ("choices", "labels", "label", "tags", "keywords", "taxonomy")


def with_lists(cells: Sequence[Cell], column: str) -> list[Cell]:
    """A column with its printed lists as tuples. Other cells stay as they are."""
    try:
        read = {cell: _as_list(cell) for cell in set(cells) if isinstance(cell, str) and cell}
    except InputError as error:
        raise InputError(f"{column!r}: {error}") from None
    # Without quotes, [gull, sky] is told from a name in brackets only by its whole column.
    bare = [cell for cell, value in read.items() if isinstance(value, str)]
    if any("," in cell for cell in bare) and all(c[0] + c[-1] in ("[]", "{}") for c in bare):
        read |= {cell: tuple(w.strip(' "') for w in cell[1:-1].split(",")) for cell in bare}
    return [read.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]


def _as_list(cell: str) -> Cell:
    if not (match := BRACKETED.fullmatch(cell)):
        return cell
    if (entries := _entries(match[match.lastindex or 0].strip())) is not None:
        return entries
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            value = parse(cell)
            break
    else:
        return cell
    return tuple(_words(value, cell))


def _entries(inner: str) -> tuple[str, ...] | None:
    words, position = [], 0
    while position < len(inner):
        if not (match := TYPED_ENTRY.match(inner, position)):
            return None
        entry, position = match[1] or match[2], match.end()
        if entry[0] in "'\"":
            words.append(_unquoted(entry).strip())
        elif not entry.isalpha():  # which would be a missing value
            words.append(entry)
    return tuple(words)


def _unquoted(entry: str) -> str:
    if "\\" in entry:
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError):
                return parse(entry)
    return entry[1:-1]


def _words(value: Any, cell: str) -> Iterator[str]:
    """Label Studio wraps its words in records, as in [{"x": 3, "rectanglelabels": ["gull"]}]."""
    if isinstance(value, dict):
        if not (keys := [key for key in value if str(key).lower().endswith(LIST_KEYS)]):
            raise InputError(f"cannot tell the labels in {cell[:80]!r}. Write them as a|b")
        for key in keys:
            if key == "taxonomy" and isinstance(value[key], list):
                yield from ("|".join(_words(lineage, cell)) for lineage in value[key])
            else:
                yield from _words(value[key], cell)
    elif isinstance(value, list | tuple | set):
        for entry in value:
            yield from _words(entry, cell)
    elif value is not None:
        yield str(value).strip()
