"""The sheets of an Excel or LibreOffice workbook, as rows of text."""

from datetime import date, time
from pathlib import Path

from semetric.errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_workbook(path: str | Path) -> dict[str, list[list[str]]]:
    """The visible sheets, by name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            for sheet in map(book.get_sheet_by_name, shown):
                rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                # A cell that is merged down a column, as a rank often is, speaks for each row.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                sheets[sheet.name] = rows
    except (CalamineError, OSError) as error:
        raise InputError(f"{path}: cannot be read as a workbook ({error})") from None
    return sheets


def _text(cell: object) -> str:
    """A workbook keeps every number as a fraction, and class 7 is not class 7.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
