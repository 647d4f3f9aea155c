"""Figures as SVG: the same panels stand in the page, where they wrap, and in a file."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, count
from pathlib import Path

from markupsafe import Markup, escape

from semetric.pages.report.colours import Key
from semetric.storage.records import plain, typed

FONT = 12
NARROW = 4.5  # the width of a letter such as i
PANEL = 340  # fits a phone unshrunk
LINE, GAP, COLUMNS = 18, 20, 3
SAMPLE = 40  # the length of a legend's line, which must show its dashes
FOR_THE_PAGE = ".figures.json"


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """Whatever is not markup already is escaped."""
    pairs = (
        (key.rstrip("_").replace("_", "-"), round(value, 1) if isinstance(value, float) else value)
        for key, value in attributes.items()
        if value is not None
    )
    written = "".join(f' {key}="{_escaped(value)}"' for key, value in pairs)
    return Markup(f"<{name}{written}>{''.join(map(_escaped, children))}</{name}>")


def _escaped(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    return escape("".join(letter if letter.isprintable() else " " for letter in str(value)))


def text(words: str, x: float, y: float, anchor: str = "start", **attributes: object) -> Markup:
    """Centred on y."""
    return tag("text", words, x=x, y=y + FONT / 3, text_anchor=anchor, **attributes)


def sample(key: Key, **attributes: object) -> Markup:
    """How the key's marks look, for a legend."""
    width = SAMPLE if key.has_line else 10
    line = [tag("path", d=f"M0 5h{width}", **key.stroke)] * key.has_line
    dot = tag("path", **key.dot(width - 5, 5))
    return tag("svg", *line, dot, width=width, height=10, **attributes)


def fitted(name: str, width: float) -> str:
    """Cut in the middle, since related names often share their start or their end."""
    rooms = range(min(len(name), int(width / NARROW)), 2, -1)
    cuts = (f"{name[: room // 2]}…{name[1 - (room + 1) // 2 :]}" for room in rooms)
    return next((cut for cut in chain([name], cuts) if sum(map(_width, cut)) <= width), "…")


def fitted_apart(names: Sequence[str], width: float) -> list[str]:
    """Names that `fitted` would make equal lose the start that they share instead."""
    alike = defaultdict(set)
    for name in names:
        alike[fitted(name, width)].add(name)
    shown = {}
    for cut, own in alike.items():
        for name in own:
            start = max((_shared(name, other) for other in own - {name}), default=0)
            rest = name[max(start - 3, 0) :]
            ends = (f"…{rest[:end]}{'…' * (end < len(rest))}" for end in range(len(rest), 0, -1))
            shown[name] = next((e for e in ends if start and fitted(e, width) == e), cut)
    return [shown[name] for name in names]


def _shared(one: str, other: str) -> int:
    """How many letters two different names have in common at their start."""
    return next(n for n in count() if one[n : n + 1] != other[n : n + 1])


def _width(letter: str) -> float:
    """About that in DejaVu Sans, the widest of the usual fonts."""
    if letter in "mwMW%@" or not letter.isascii():
        return FONT
    if letter in "fijlrt I.,:;'()-":
        return NARROW
    return 9.0 if letter.isupper() else 7.6


@dataclass(frozen=True)
class Panel:
    title: str
    height: float
    marks: Sequence[str]  # markup
    width: float = PANEL

    def svg(self, **attributes: object) -> Markup:
        return tag(
            "svg",
            text(fitted(self.title, 0.9 * self.width), 0, 9, font_weight="bold"),
            *map(Markup, self.marks),
            viewBox=f"0 0 {self.width:g} {self.height:g}",
            width=self.width,
            height=self.height,
            font_size=FONT,
            fill="currentColor",
            **attributes,
        )


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    panels: list[Panel]
    legend: list[Key] = field(default_factory=list)
    paper: str = ""  # the figure of a paper that this one stands for
    # Where one size cannot serve all: the panel for a phone, and the one for a wide screen.
    by_screen: list[Panel] = field(default_factory=list)

    def file(self) -> str:
        """The caption is only the file's description, since a paper sets its own."""
        columns, step = min(len(self.panels), COLUMNS), max(p.width for p in self.panels) + GAP
        width, rows = columns * step, range(0, len(self.panels), columns)
        heights = (max(p.height for p in self.panels[row : row + columns]) + GAP for row in rows)
        tops, marks = list(accumulate(heights, initial=GAP / 2)), []
        for n, panel in enumerate(self.panels):
            marks.append(panel.svg(x=GAP / 2 + n % columns * step, y=tops[n // columns]))
        bottom = tops[-1]
        for n, key in enumerate(self.legend):
            x, y = GAP / 2 + n % (2 * columns) * step / 2, tops[-1] + n // (2 * columns) * LINE
            indent = 6 + (SAMPLE if key.has_line else 10)
            marks.append(sample(key, x=x, y=y - 5))
            marks.append(text(fitted(key.name, step / 2 - indent - 6), x + indent, y))
            bottom = y + LINE
        return tag(
            "svg",
            tag("desc", f"{self.title}. {self.caption}"),
            tag("rect", width=width, height=bottom, fill="#fff"),
            *marks,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {width:g} {bottom:g}",
            width=width,
            height=bottom,
            font_family="sans-serif",
            font_size=FONT,
            color="#000",
        )


def figure_files(figures: Mapping[str, Figure]) -> dict[str, str]:
    """An SVG for each, and their panels as the report takes them."""
    files = {f"{name}.svg": figure.file() for name, figure in figures.items()}
    return files | {FOR_THE_PAGE: json.dumps(plain(dict(figures)))}


def figures_in(folder: Path) -> dict[str, Figure]:
    return typed(json.loads((folder / FOR_THE_PAGE).read_bytes()), dict[str, Figure])
