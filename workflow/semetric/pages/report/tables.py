"""One table model, written as Markdown or LaTeX. The HTML template renders it too."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from semetric.bundle import ROOT
from semetric.dataset.spreadsheets import to_csv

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

NUMBER = re.compile(r"[-+]?\d[\d.,]*%?( |$)")


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    best: set[tuple[int, int]] = field(default_factory=set)  # cells to set in bold
    # For the page alone:
    paper: str = ""  # the table of a paper that this one stands for
    links: dict[tuple[int, int], str] = field(default_factory=dict)  # a cell's images

    @property
    def numeric(self) -> list[bool]:
        """For each column after the first, which names the rows."""
        columns = list(zip(self.header, *self.rows, strict=True))[1:]
        return [False, *(all(map(NUMBER.match, filter(None, cells))) for _, *cells in columns)]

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


def in_all_forms(records: pd.DataFrame, tables: list[Table]) -> list[str]:
    """The tidy records as CSV, and the tables as Markdown and LaTeX."""
    return [
        frame_csv(records) if len(records) else "",
        "\n".join(table.markdown() for table in tables),
        "\n".join(table.latex() for table in tables),
    ]


def frame_csv(frame: pd.DataFrame, digits: int = 6) -> str:
    cells = frame.round(digits).astype(object).where(frame.notna(), "")
    for name in frame.select_dtypes(bool):
        cells[name] = frame[name].map({True: "true", False: "false"})
    return to_csv([list(frame.columns), *cells.itertuples(index=False)])


def led_by(frame: pd.DataFrame, **columns: str) -> pd.DataFrame:
    return frame.assign(**columns)[[*columns, *frame.columns]]


def signed(interval: Iterable[float], digits: int) -> str:
    value, low, high = (f"{number:+.{digits}f}" for number in interval)
    return f"{value} ({low} to {high})"


def fixed(value: float, digits: int = 1) -> str:
    return "" if np.isnan(value) else f"{value:.{digits}f}"


def spread(score: pd.Series, digits: int = 1) -> str:
    return " ± ".join(filter(None, (fixed(score[part], digits) for part in ("mean", "std"))))


def published(name: str, benchmark: str | None) -> list[dict[str, str]]:
    with open(ROOT / "data" / "published" / f"{name}.csv", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["benchmark"] == benchmark]
