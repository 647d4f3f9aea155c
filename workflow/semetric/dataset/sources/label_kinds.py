"""Whether a table's `label` gives classes or keywords, and which of its rows have none to give."""

from collections import defaultdict

from semetric.dataset.items import image_id, notice
from semetric.dataset.keywords import SEPARATORS, look_joined
from semetric.dataset.list_cells import Cell, with_lists
from semetric.dataset.sources.exports.files import URL
from semetric.dataset.sources.tables import keyword_columns, name_column
from semetric.dataset.sources.text_table import REVIEWED, UNLABELLED, TextTable
from semetric.dataset.spreadsheets import same_text
from semetric.errors import InputError, counted, listed

# Fewer images with several labels are slips, or the odd photo of two animals.
FEWEST_WITH_SEVERAL, LEAST_SHARE_WITH_SEVERAL = 3, 0.1
AS_KEYWORDS = "--column labels={} reads them as keywords"


def with_classes_or_keywords(table: TextTable, learns: str) -> TextTable:
    """The table with one class in each cell of `label`, or else with that column as `labels`.

    An export loses the rows that have no label. `learns` is as in `TableOptions`.
    """
    if table.export:
        table = _without_unlabelled(table)
    if "label" not in table or REVIEWED in table:  # the page saves one class, whatever its name
        return table
    heading = table.taken_column("label")
    cells = with_lists(table.cells("label"), heading)
    names = [name and image_id(name) for name in table.texts(name_column(table))]
    labels_of: dict[str, set[str]] = defaultdict(set)
    for name, cell in zip(names, cells, strict=True):
        labels_of[name].update(map(same_text, _words(cell)))
    several = [name for name, labels in labels_of.items() if name and len(labels) > 1]
    has_lists = any(len({*_words(cell)}) > 1 for cell in cells)
    if learns or keyword_columns(table.columns):
        are_keywords = learns == "labels" and bool(table.export or several)
        are_keywords &= not keyword_columns(table.columns)
    else:
        common = max(FEWEST_WITH_SEVERAL, LEAST_SHARE_WITH_SEVERAL * len(labels_of))
        are_keywords = len(several) >= common or (has_lists and not table.export)
    if are_keywords:
        said = f"read the labels as keywords, since {counted(len(several), 'image')} had several"
        table = table.with_columns({"labels": list(map(_words, cells))}).without("label")
        return table.saying(*[said] * (not learns))
    if has_lists and not table.export:
        row = next(row for row, cell in enumerate(cells) if len({*_words(cell)}) > 1)
        raise InputError(
            f"{table.name}, {table.place(row)}: {heading!r} holds a list, where one class is "
            "expected. Keywords go in the column labels"
        )
    # Of a lineage in a list, the class is the last name.
    classes = [c if isinstance(c, str) else "".join(c[:1]).rpartition("|")[2] for c in cells]
    table = table.with_columns({"label": classes}).saying(*_combinations(classes, heading))
    if not table.export or keyword_columns(table.columns):
        return table
    removals, advice = table.texts("remove"), AS_KEYWORDS.format(heading)
    reasons = {0: "without a label", 1: ""}
    return _keeping(
        table,
        [
            ""
            if removal or not name
            else reasons.get(len(labels_of[name]), f"with several labels ({advice})")
            for name, removal in zip(names, removals, strict=True)
        ],
    )


def _words(cell: Cell) -> tuple[str, ...]:
    return tuple(filter(None, (cell,) if isinstance(cell, str) else cell))


def _without_unlabelled(table: TextTable) -> TextTable:
    hosted = "on the web and not beside the table (nothing is downloaded)"
    rows = zip(table.texts(UNLABELLED), table.texts("path"), strict=True)
    return _keeping(table, [reason or hosted * bool(URL.match(path)) for reason, path in rows])


def _keeping(table: TextTable, reasons: list[str]) -> TextTable:
    """Without the rows that have a reason to be left out, which a notice gives."""
    names_for: dict[str, dict[str, None]] = defaultdict(dict)
    for name, reason in zip(table.texts(name_column(table)), reasons, strict=True):
        names_for[reason][name] = None
    if names_for.keys() <= {""}:
        return table
    kept = names_for.pop("", {})
    notices = [
        f"left out {sentence}"
        for reason, names in names_for.items()
        for sentence in notice([name for name in names if name not in kept], "image", reason)
    ]
    if not kept:
        raise InputError(listed(f"{table.name}: no image has a label to use", notices))
    return table.rows([row for row, reason in enumerate(reasons) if not reason]).saying(*notices)


def _combinations(classes: list[str], heading: str) -> list[str]:
    names = sorted({*classes})
    barred = [name for name in names if "|" in name]
    found = barred or next(filter(None, (look_joined(names, s) for s in f"{SEPARATORS} ")), [])
    doubt = f"kept whole, though it may be several ({AS_KEYWORDS.format(heading)})"
    return notice(found, "class name", doubt)
