"""Lines, bars, points and matrices, each as a panel whose text stays readable on a phone."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike
from PIL import Image

from semetric.pages.pictures import data_address
from semetric.pages.report.colours import PALETTE, Families, Key
from semetric.pages.report.svg import FONT, LINE, PANEL, Panel, fitted_apart, tag, text

TOP, LEFT, RIGHT, BOTTOM = 28, 40, PANEL - 16, 196
NAMES = 126  # the room for a bar's name
LARGEST_CELL = 34
MOST_TICKS = 8


@dataclass(frozen=True)
class Line:
    key: Key
    x: Sequence[float] | np.ndarray
    y: Sequence[float] | np.ndarray
    dots: Sequence[Sequence[float]] = ()

    @classmethod
    def through(cls, key: Key, dots: Sequence[Sequence[float]]) -> "Line":
        return cls(key, [x for x, _ in dots], [y for _, y in dots], dots)


@dataclass(frozen=True)
class BarRow:
    name: str
    bar: float  # in percent, like the dot
    key: Key
    dot: float
    stressed: bool


def ticks(low: float, high: float, least_step: float = 0) -> np.ndarray:
    """Three to seven round numbers that cover the range."""
    rough = max((high - low) / 5, least_step) or abs(high) / 10 or 1
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return step * np.arange(first, max(last, first + 1) + 1)


def lines(
    title: str, x_title: str, drawn: Sequence[Line], x_steps: str = "any", rule: float | None = None
) -> Panel:
    """`x_steps` is "any", "whole" or "log". `rule` is an x to draw a dotted line at."""
    xs = np.concatenate([*(line.x for line in drawn), [] if rule is None else [rule]])
    ys = np.concatenate([line.y for line in drawn])
    x_ticks, y_ticks = ticks(xs.min(), xs.max(), x_steps == "whole"), ticks(ys.min(), ys.max())
    scale = np.log if x_steps == "log" else np.asarray
    if x_steps == "log":
        rounds = np.outer(10.0 ** np.arange(7), [1, 2, 5]).ravel()
        x_ticks = rounds[(rounds > xs.min() / 2.5) & (rounds < xs.max() * 2.01)]

    def across(x: ArrayLike) -> np.ndarray:
        return np.interp(scale(x), scale(x_ticks[[0, -1]]), [LEFT, RIGHT])

    def up(y: ArrayLike) -> np.ndarray:
        return np.interp(np.asarray(y), y_ticks[[0, -1]], [BOTTOM, TOP])

    named, marks = x_ticks, [text(x_title, (LEFT + RIGHT) / 2, BOTTOM + 32, "middle")]
    for tick, y in zip(y_ticks, up(y_ticks), strict=True):
        marks += [_rule(f"M{LEFT} {y:.1f}H{RIGHT}"), text(f"{tick:g}", LEFT - 5, y, "end")]
    if len(x_ticks) > MOST_TICKS:
        named = x_ticks[np.log10(x_ticks) % 1 == 0]
    for tick, x in zip(named, across(named), strict=True):
        marks += [_rule(f"M{x:.1f} {BOTTOM}v4"), text(f"{tick:g}", x, BOTTOM + 14, "middle")]
    if rule is not None:
        path = f"M{across(rule):.1f} {TOP}V{BOTTOM}"
        marks.append(tag("path", d=path, stroke="currentColor", stroke_dasharray="2 3"))
    for line in drawn:
        points = (f"{x:.1f},{y:.1f}" for x, y in zip(across(line.x), up(line.y), strict=True))
        stroke = line.key.stroke | {"points": " ".join(dict.fromkeys(points))}
        dots = (tag("path", **line.key.dot(float(across(x)), float(up(y)))) for x, y in line.dots)
        curve = tag("polyline", fill="none", stroke_linejoin="round", **stroke)
        marks.append(tag("g", curve, *dots, data_key=line.key.name))
    return Panel(title, BOTTOM + 42, marks)


def bars(title: str, rows: Sequence[BarRow]) -> Panel:
    def across(percent: float) -> float:
        return NAMES + (RIGHT - NAMES) * float(percent) / 100

    marks, top = [], TOP + 12.0
    names = fitted_apart([row.name for row in rows], 0.88 * (NAMES - 8))  # one may be bold
    for name, row in zip(names, rows, strict=True):
        weight = "bold" if row.stressed else None
        box = {"x": NAMES, "y": top, "width": across(row.bar) - NAMES, "height": FONT}
        hint = tag("title", f"{row.name}: {row.bar:.1f}%")
        marks += [
            text(name, NAMES - 6, top + FONT / 2, "end", font_weight=weight),
            tag("rect", hint, **box, fill=row.key.colour, data_key=row.key.name),
            tag("circle", cx=across(row.dot), cy=top + FONT / 2, r=3),
        ]
        top += LINE
    for tick in range(0, 101, 25):
        marks.insert(0, _rule(f"M{across(tick)} {TOP + 8}V{top}"))
        marks.append(text(str(tick), across(tick), TOP, "middle"))
    return Panel(title, top + 4, marks)


def points(title: str, places: np.ndarray, classes: np.ndarray, families: Families) -> Panel:
    spread = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    at = ([6, TOP] + spread * [PANEL - 12, PANEL - TOP - 6]).round().astype(int).tolist()
    marks = [
        tag("path", **key.dot(x, y), data_key=key.name)
        for (x, y), key in zip(at, (families.keys[own] for own in classes), strict=True)
    ]
    return Panel(title, PANEL, [_rule(f"M.5 {TOP - 6}H{PANEL - 1}V{PANEL - 1}H.5z"), *marks])


def matrix(
    values: np.ndarray, families: Families, width: float, unit: str, only: Sequence[int] = ()
) -> Panel:
    """Classes against classes. Where their names do not fit, those of their families stand."""
    order = [own for own in families.order if not only or own in only]
    count, margin = len(order), min(0.31 * width, 200)
    cell = min((width - margin - 2) / count, LARGEST_CELL)
    names = [(families.labels[own], 1) for own in order]
    spans = names if cell >= FONT else families.spans
    margin = min(margin, 22 + 8 * max(len(name) for name, _ in spans))
    title = f"The {count} most confused of {len(values)} classes" * (count < len(values))
    side, top, start = cell * count, margin + LINE * bool(title), 0.0
    square = {"x": margin, "y": top, "width": side, "height": side}
    low, high = min(values.min(), 0), max(values.max(), 1e-9)
    shades = (values[np.ix_(order, order)] - low) / (high - low)
    marks = [
        _shaded(np.sqrt(shades) if unit else shades, class_="cells", data_order=order, **square)
    ]
    cuts = fitted_apart([name for name, _ in spans], margin - 6)
    for shown, (_, size) in zip(cuts, spans, strict=True):
        if size * cell >= FONT:
            middle = start + size * cell / 2
            turned = f"translate({margin + middle:.1f} {top - 4:.1f}) rotate(-90)"
            marks.append(text(shown, margin - 4, top + middle, "end"))
            marks.append(text(shown, 0, 0, transform=turned))
        start += size * cell
    ends = np.cumsum([0, *(size for _, size in (names if title else families.spans))]) * cell
    for end in ends if len(ends) < side / 8 else ends[[0, -1]]:
        marks.append(_rule(f"M{margin + end:.1f} {top}v{side}M{margin} {top + end:.1f}h{side}"))
    ramp, y = np.linspace(0, 1, 50)[None], top + side + 16
    marks += [
        text(f"{low:.2g}", 24, y, "end"),
        _shaded(np.sqrt(ramp) if unit else ramp, x=28, y=y - 5, width=100, height=10),
        text(f"{high:.3g}{unit}", 132, y),
    ]
    return Panel(title, y + 10, marks, max(margin + side + 2, PANEL))


def _shaded(shades: np.ndarray, **attributes: object) -> Markup:
    """One colour, from clear to solid, so that it suits a light and a dark page."""
    width = int(attributes["width"])  # type: ignore[call-overload]
    if len(shades) > width:  # keep each pixel's strongest cell
        starts = np.linspace(0, len(shades), width, endpoint=False).astype(int)
        shades = np.maximum.reduceat(np.maximum.reduceat(shades, starts), starts, axis=1)
    picture = Image.new("RGBA", shades.shape[::-1], PALETTE[0])
    picture.putalpha(Image.fromarray((255 * shades).round().astype(np.uint8)))
    picture.save(content := io.BytesIO(), "PNG")
    return tag(
        "image",
        href=data_address("image/png", content.getvalue()),
        preserveAspectRatio="none",
        image_rendering="pixelated",
        **attributes,
    )


def _rule(path: str) -> Markup:
    return tag("path", d=path, fill="none", stroke="currentColor", stroke_opacity="0.22")
