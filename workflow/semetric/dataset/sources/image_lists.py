"""The images of any DATA, labelled or not, in the order in which they were given."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from semetric.dataset.items import image_id, notice, on_disk
from semetric.dataset.list_cells import Cell
from semetric.dataset.sources.listing import find_images
from semetric.dataset.sources.tables import Table, is_table, name_column, open_table
from semetric.dataset.sources.text_table import UNLABELLED
from semetric.dataset.table_options import TableOptions

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ListedImage:
    id: str  # joins imported vectors: a table's own name for the image, or else the path
    path: str
    label: str = ""
    group: str = ""
    cells: Mapping[str, str] = field(default_factory=dict)  # its table's row, by heading as typed


@dataclass(frozen=True)
class ImageList:
    images: list[ListedImage]
    notices: list[str]

    @property
    def ids(self) -> list[str]:
        return [image.id for image in self.images]

    @property
    def paths(self) -> list[str]:
        return [image.path for image in self.images]

    @property
    def headings(self) -> list[str]:
        """Those of the tables' own columns."""
        return list(dict.fromkeys(name for image in self.images for name in image.cells))


def list_images(
    given: "str | os.PathLike | pd.DataFrame | Iterable[str | os.PathLike]",
    columns: Mapping[str, str] | Iterable[str] | None = None,
    remembered: bool = False,
) -> ImageList:
    """The images of files, folders, manifests, exports and DataFrames. None is opened.

    `columns` is as `--column` gives it. If it is `remembered` by a model, a table may lack them.
    Rows that repeat an image give it once, with "|" between the values in which they differ.
    """
    options = TableOptions(TableOptions.of(columns).columns, remembered=remembered)
    is_one = isinstance(given, str | os.PathLike) or is_table(given)
    parts: list[Any] = [given] if is_one else list(cast(Iterable, given))
    images, notices, loose = [], [], []
    for part in parts:
        source = os.fspath(part) if isinstance(part, str | os.PathLike) else part
        if is_table(source):
            found = _in_table(source, options)
            images += found.images
            notices += found.notices
        else:
            paths, left_out = find_images([source])
            images += [ListedImage(path, path) for path in paths]
            loose += left_out
    return ImageList(images, notices + loose)


def _in_table(given: Table, options: TableOptions) -> ImageList:
    table = open_table(given, options, labelled=False)
    names = table.texts(name_column(table))
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows_of.setdefault(name and image_id(name), []).append(row)
    pathless = [table.place(row) for row in rows_of.pop("", [])]
    # Another program's prediction is not even a label to suggest.
    said = zip(table.cells("label"), table.cells(UNLABELLED), strict=True)
    labels, groups = ["" if doubt else label for label, doubt in said], table.cells("group")
    images = [
        ListedImage(
            identity,
            on_disk(os.path.join(table.folder, names[rows[0]].replace("\\", "/"))),
            _joined(labels[row] for row in rows),
            _joined(groups[row] for row in rows),
            {heading: _joined(cells[row] for row in rows) for heading, cells in table.own.items()},
        )
        for identity, rows in rows_of.items()
    ]
    notices = [f"left out {sentence}" for sentence in notice(pathless, "row", "without a path")]
    return ImageList(images, [*(table.notices if table.export else ()), *notices])


def _joined(cells: Iterable[Cell]) -> str:
    texts = (cell if isinstance(cell, str) else "|".join(cell) for cell in cells)
    return "|".join(dict.fromkeys(filter(None, texts)))
