"""Roboflow's `_classes.csv`: a column of 0 and 1 for each class."""

from pathlib import PurePath

from semetric.dataset.sources.exports.files import Files
from semetric.dataset.sources.text_table import TextTable
from semetric.dataset.table_options import ROLES, TableOptions
from semetric.errors import InputError

HEADERS = [{"filename"}]
MARKS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
NO_CLASS = "unlabeled"


def read(table: TextTable, options: TableOptions) -> TextTable | None:
    classes = [name for name in table.columns if name and name != "filename"]
    marks = {n: [MARKS.get(str(cell).lower()) for cell in table.cells(n)] for n in classes}
    unmarked = [name for name in classes if None in marks[name]]
    if PurePath(table.name).stem != "_classes":
        # Under another name, a column `label` of 0 and 1 is two classes and not one.
        has_other_uses = {*classes} & {*ROLES, *(name.lower() for name in options.headings)}
        if unmarked or len(classes) < 2 or has_other_uses:
            return None
    classes = [name for name in classes if {*marks[name]} != {None}]  # the rest are remarks
    if unmarked := [name for name in classes if name in unmarked]:
        row, name = marks[unmarked[0]].index(None), unmarked[0]
        raise InputError(
            f"{table.name}, {table.place(row)}: {table.cells(name)[row]!r} under "
            f"{table.heading(name)!r} is neither 0 nor 1"
        )
    headings = {name: table.heading(name) for name in classes if name != NO_CLASS}
    labels = [
        tuple(heading for name, heading in headings.items() if marks[name][row])
        for row in range(len(table))
    ]
    unlabelled = marks.get(NO_CLASS, [False] * len(table))
    return (
        table.translated("a Roboflow export")
        .without(*classes)
        .taking("path", "filename", Files(table).find(table.texts("filename")))
        .taking("label", "", labels, "the columns of 0 and 1")
        .leaving_out(["marked as unlabelled" * bool(mark) for mark in unlabelled])
    )
