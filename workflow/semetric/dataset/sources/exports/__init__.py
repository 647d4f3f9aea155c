"""Other programs' exports. Each reader adds a manifest's columns to the table that it is given.

A reader has `HEADERS`, the sets of columns that tell its layout, and `read`, which may still
decline. It keeps every image, since `predict` wants those most that nobody has labelled.
"""

from collections.abc import Collection

from semetric.dataset.sources.exports import (
    camtrap_dp,
    coco,
    ecotaxa,
    file_names,
    label_studio,
    roboflow,
)
from semetric.dataset.sources.text_table import TextTable
from semetric.dataset.table_options import TableOptions

READERS = (ecotaxa, camtrap_dp, coco, label_studio, roboflow, file_names)  # the most general last


def is_export(header: Collection[str]) -> bool:
    return any(wanted <= {*header} for reader in READERS for wanted in reader.HEADERS)


def read_export(table: TextTable, options: TableOptions) -> TextTable:
    """The table as it is, unless a reader knows its layout."""
    header = {*table.columns}
    for reader in READERS:
        is_told = reader is file_names or any(wanted <= header for wanted in reader.HEADERS)
        if is_told and (read := reader.read(table, options)) is not None:
            return read
    return table
