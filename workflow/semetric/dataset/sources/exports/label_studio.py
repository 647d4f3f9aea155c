"""Label Studio's CSV: a row per annotation, with the task's data and a column for each control."""

import re
from collections import Counter, defaultdict
from pathlib import PurePath
from urllib.parse import parse_qs, unquote, urlsplit

from semetric.dataset.images.formats import IMAGE_SUFFIXES
from semetric.dataset.list_cells import Cell, with_lists
from semetric.dataset.sources.exports.files import URL, Files, tails
from semetric.dataset.sources.text_table import TextTable
from semetric.dataset.spreadsheets import same_text
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError, named

HEADERS = [{"annotation_id", "annotator"}]
BOOKKEEPING = ("id", *HEADERS[0], "created_at", "updated_at", "lead_time", "agreement", "history")
USUAL_CONTROLS = {"choice", "choices", "label", "labels"}
UPLOAD = re.compile(r"/data/upload/(?:\d+/)?(.*)")
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def read(table: TextTable, options: TableOptions) -> TextTable | None:
    others = [name for name in table.columns if name not in BOOKKEEPING]
    data = [name for name in others if _names_images(table, name)]
    if chosen := options.column("path", table):
        data = [chosen]
    if not data:
        return None
    if len(data) > 1:
        headings = named(list(map(table.heading, data)))
        raise InputError(
            f"{table.name}: {headings} all name images. Say which: --column path=COLUMN"
        )
    paths = _paths(table, table.texts(data[0]))
    spoken_for = {*data, "split", "group", *(heading.lower() for heading in options.headings)}
    controls = [name for name in others if name not in spoken_for]
    controls = [name for name in controls if name in USUAL_CONTROLS] or controls
    table = table.translated("a Label Studio export").taking("path", data[0], paths)
    table = table.using(*BOOKKEEPING)
    chosen = options.column("label", table) or options.column("labels", table)
    if not chosen and len(controls) != 1:
        return table.without("label", "labels")
    control = chosen or controls[0]
    answers, reasons = _by_majority(paths, with_lists(table.cells(control), control))
    role = "labels" if options.column("labels", table) else "label"
    answered = table.without("label", "labels").with_columns({control: answers})
    answered = answered.without("labels") if not chosen else answered
    return answered.taking(role, control, answers).leaving_out(reasons)


def _names_images(table: TextTable, column: str) -> bool:
    cells = [cell for cell in table.cells(column) if cell and isinstance(cell, str)]
    alike = (
        c.startswith("/data/") or PurePath(_local(c)).suffix.lower() in IMAGE_SUFFIXES
        for c in cells
    )
    return 2 * sum(alike) > len(cells)


def _local(address: str) -> str:
    """The path that the server would look up."""
    if not (URL.match(address) or address.startswith("/data/")):
        return address
    try:
        parts = urlsplit(address)
    except ValueError:
        return address
    if "/data/local-files" in parts.path:
        return parse_qs(parts.query.replace("+", "%2B")).get("d", [""])[0]
    return unquote(parts.path)


def _paths(table: TextTable, addresses: list[str]) -> list[str]:
    """An upload may lie beside the table under the server's name for it, or under its own."""
    files, distinct = Files(table), sorted({*addresses})
    uploads = {a: match[1] for a in distinct if (match := UPLOAD.search(_local(a)))}
    own_names = [UPLOAD_PREFIX.sub("", name) for name in uploads.values()]
    found = dict(
        zip(uploads, files.find(list(uploads), [list(uploads.values()), own_names]), strict=True)
    )
    rest = [address for address in distinct if address not in uploads]
    found |= zip(rest, files.find(rest, tails(list(map(_local, rest)))), strict=True)
    return [found[address] for address in addresses]


def _by_majority(paths: list[str], answers: list[Cell]) -> tuple[list[Cell], list[str]]:
    """For each row, what most annotators said of its image, or else why there is no such answer."""
    votes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for path, answer in zip(paths, answers, strict=True):
        if answer:
            words = [answer] if isinstance(answer, str) else answer
            votes[path][tuple(sorted({*map(same_text, words)}))] += 1
    agreed: list[Cell] = []
    reasons = []
    for path in paths:
        first, second, *_ = [*votes[path].most_common(2), ((), 0), ((), 0)]
        agreed.append(first[0])
        tie = "on which the annotators are evenly split" if first[1] == second[1] else ""
        reasons.append(tie if first[1] else "without an annotation")
    return agreed, reasons
