"""Tables that name files beside or below them: Hugging Face's metadata, and Kaggle's labels."""

from pathlib import PurePath

from semetric.dataset.keywords import SEPARATORS
from semetric.dataset.list_cells import Cell, with_lists
from semetric.dataset.sources.exports.files import Files
from semetric.dataset.sources.text_table import GUESSED, TextTable
from semetric.dataset.table_options import ROLES, TableOptions

NAME_COLUMNS = ("file_name", "image_name", "filename")
KINDS = {"file_name": "a Hugging Face table", "image_name": "a Kaggle table"}
HEADERS = [{name} for name in NAME_COLUMNS]


def read(table: TextTable, options: TableOptions) -> TextTable | None:
    is_metadata = PurePath(table.name).stem == "metadata"
    has_labels = any(name in table for name in ("label", "labels", "keywords", "remove"))
    if not (source := options.column("path", table)):
        # Beside labels, an id names the image, as it does in any manifest.
        has_id = options.column("id", table) or ("id" in table and has_labels and not is_metadata)
        source = next((name for name in NAME_COLUMNS if name in table), "")
        if has_id or "path" in table or not source:
            return None
    table = table.translated(KINDS.get(source, "a table of file names")).taking(
        "path", source, Files(table).find(table.texts(source))
    )
    if has_labels or options.column("label", table) or options.column("labels", table):
        return table
    if "tags" in table:
        return table.taking("labels", "tags", _tags(with_lists(table.cells("tags"), "tags")))
    spoken_for = {source, *ROLES, *(heading.lower() for heading in options.headings)}
    others = [name for name in table.columns if name not in spoken_for]
    # A caption differs from row to row, and a class does not.
    if len(others) == 1 and 2 * len({*table.cells(others[0])}) <= len(table):
        only = f"its only other column, {table.heading(others[0])!r},"
        return table.taking("label", others[0], None, only).using(GUESSED)
    return table


def _tags(cells: list[Cell]) -> list[Cell]:
    """Kaggle parts its tags by spaces."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if any(sign in text for text in texts for sign in f"|{SEPARATORS}"):
        return cells
    return [tuple(cell.split()) if isinstance(cell, str) else cell for cell in cells]
