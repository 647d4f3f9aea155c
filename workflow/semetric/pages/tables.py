"""One table model, written as Markdown or LaTeX. The HTML template renders it too."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from semetric.bundle import ROOT
from semetric.dataset.spreadsheets import to_csv
from semetric.storage.whole import write_text

Item = TypeVar("Item")

LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "±": r"$\pm$",
    "−": "$-$",
    "\n": " ",
}


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    best: set[tuple[int, int]] = field(default_factory=set)  # cells to set in bold

    def mark_best(self, column: int, values: Sequence[float]) -> None:
        if len(values) > 1 and not np.isnan(values).all():
            self.best.add((int(np.nanargmax(values)), column))

    def markdown(self) -> str:
        def text(cell: str) -> str:
            plain = cell.replace("&", "&amp;").replace("<", "&lt;").replace("\n", " ")
            return re.sub(r"([\\`*_\[\]|])", r"\\\1", plain)

        rule = ["---"] + ["---:"] * (len(self.header) - 1)
        rows = [map(text, self.header), rule, *self._cells(text, "**{}**")]
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join(filter(None, [f"### {text(self.title)}", text(self.note), body])) + "\n"

    def latex(self) -> str:
        def text(cell: str) -> str:
            return cell.translate(str.maketrans(LATEX))

        head = " & ".join(map(text, self.header))
        body = "".join(" & ".join(row) + " \\\\\n" for row in self._cells(text, r"\textbf{{{}}}"))
        return (
            f"\\begin{{table}}\n\\caption{{{text(f'{self.title}. {self.note}'.strip())}}}\n"
            f"\\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}\n"
            f"\\hline\n{head} \\\\\n\\hline\n{body}\\hline\n\\end{{tabular}}\n\\end{{table}}\n"
        )

    def _cells(self, text: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [
                bold.format(text(cell)) if (r, c) in self.best else text(cell)
                for c, cell in enumerate(row)
            ]
            for r, row in enumerate(self.rows)
        ]


def write_tables(
    outputs: Sequence[str], records: list[dict[str, Any]], tables: list[Table]
) -> None:
    """The tidy records as CSV, and the tables as Markdown and LaTeX."""
    rows = ([round(v, 6) if isinstance(v, float) else v for v in r.values()] for r in records)
    write_text(outputs[0], to_csv([list(records[0]), *rows] if records else []))
    write_text(outputs[1], "\n".join(table.markdown() for table in tables))
    write_text(outputs[2], "\n".join(table.latex() for table in tables))


def spread(values: Sequence[float], digits: int = 1) -> str:
    """Mean ± standard deviation over seeds."""
    if len(values) < 2:
        return f"{values[0]:.{digits}f}" if len(values) else ""
    return f"{np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"


def grouped(items: Iterable[Item], key: Callable[[Item], Any]) -> dict[Any, list[Item]]:
    groups: dict[Any, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def published(task: str, benchmark: str | None) -> list[dict[str, str]]:
    with open(ROOT / "data" / "published" / f"{task}.csv", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["benchmark"] == benchmark]
