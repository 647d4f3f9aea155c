"""A CSV and a LaTeX file for each table that the page shows."""

import re

from semetric.dataset.spreadsheets import to_csv
from semetric.pages.report.tables import Table


class TableFiles:
    """Collects them while the page is filled, so that no table can be without."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}

    def add(self, section: str, title: str, table: Table) -> str:
        """Return the files' name, without its suffix. `title` must hold no label."""
        stem = "-".join([section, *re.findall("[a-z0-9]+", title.lower().partition(" (")[0])])
        self.texts[f"{stem}.csv"] = to_csv([table.header, *table.rows])
        self.texts[f"{stem}.tex"] = table.latex()
        return stem

    def add_rows(self, name: str, rows: list[list[str]]) -> str:
        self.texts[name] = to_csv(rows)
        return name
