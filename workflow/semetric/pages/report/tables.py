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
    "[": "{[}",  # this and * would be taken for a part of the line break before them
    "*": "{*}",
    '"': r'\texttt{"}',
    "±": r"$\pm$",
    "−": "$-$",
    **dict.fromkeys(map(chr, range(32)), " "),
}
# Too wide a table shrinks where graphicx is loaded, and compiles without it too.
LATEX_TABLE = r"""\begin{table}[htbp]
\centering
\caption{%s}
\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
\begin{tabular}{%s}
\hline
%s \\
\hline
%s\hline
\end{tabular}}
\end{table}
"""
ROWS_ON_A_PAGE = 40

NUMBER = re.compile(r"[-+]?\d[\d.,]*%?( |$)")


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""
    seeds: int = 1  # that its figures are means over
    bold: set[tuple[int, int]] = field(default_factory=set)  # cells
    bold_is: str = "the best of a column"
    # For the page alone:
    paper: str = ""  # the table of a paper that this one stands for
    links: dict[tuple[int, int], str] = field(default_factory=dict)  # a cell's images
    # An interval to draw in a cell: its value and its ends, from 0 to 1.
    ranges: dict[tuple[int, int], list[float]] = field(default_factory=dict)

    @property
    def caption(self) -> str:
        """The note, and what ± and bold mean."""
        means = f"Means over {self.seeds} seeds"
        if any(" ± " in cell for row in self.rows for cell in row):
            means += ", ± the standard deviation between them"
        said = [
            self.note,
            f"{means}." * (self.seeds > 1),
            f"Bold is {self.bold_is}." * bool(self.bold),
        ]
        return " ".join(filter(None, said))

    @property
    def numeric(self) -> list[bool]:
        """For each column after the first, which names the rows."""
        columns = list(zip(self.header, *self.rows, strict=True))[1:]
        return [False, *(all(map(NUMBER.match, filter(None, cells))) for _, *cells in columns)]

    def mark_best(self, column: int, values: Sequence[float]) -> None:
        if len(values) > 1 and not np.isnan(values).all():
            tied = np.isclose(values, np.nanmax(values), rtol=0, atol=1e-9)
            self.bold |= {(row, column) for row in np.flatnonzero(tied).tolist()}

    def markdown(self) -> str:
        def text(cell: str) -> str:
            plain = cell.replace("&", "&amp;").replace("<", "&lt;").replace("\n", " ")
            return re.sub(r"([\\`*_\[\]|])", r"\\\1", plain)

        rule = ["---:" if is_number else "---" for is_number in self.numeric]
        rows = [map(text, self.header), rule, *self._cells(text, "**{}**")]
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return (
            "\n\n".join(filter(None, [f"### {text(self.title)}", text(self.caption), body])) + "\n"
        )

    def latex(self) -> str:
        """A long table comes in parts that fit on a page."""

        def text(cell: str) -> str:
            return re.sub("-(?=-)", "-{}", cell.translate(str.maketrans(LATEX)))

        head = " & ".join(map(text, self.header))
        columns = "".join("r" if is_number else "l" for is_number in self.numeric)
        lines = [" & ".join(row) + " \\\\\n" for row in self._cells(text, r"\textbf{{{}}}")]
        parts = []
        for start in range(0, len(lines), ROWS_ON_A_PAGE):
            title = self.title.rstrip("?") + ", continued" if start else self.title
            caption = f"{title}{'' if title.endswith('?') else '.'} {self.caption}".strip()
            body = "".join(lines[start : start + ROWS_ON_A_PAGE])
            parts.append(LATEX_TABLE % (text(caption), columns, head, body))
        return "\n".join(parts)

    def _cells(self, text: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [
                bold.format(text(cell)) if (r, c) in self.bold else text(cell)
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
    value, low, high = (f"{number:+z.{digits}f}" for number in interval)
    return f"{value} ({low} to {high})"


def fixed(value: float, digits: int = 1) -> str:
    return "" if np.isnan(value) else f"{value:.{digits}f}"


def spread(score: pd.Series, digits: int = 1) -> str:
    return " ± ".join(filter(None, (fixed(score[part], digits) for part in ("mean", "std"))))


def published(name: str, benchmark: str | None) -> list[dict[str, str]]:
    with open(ROOT / "data" / "published" / f"{name}.csv", encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["benchmark"] == benchmark]
