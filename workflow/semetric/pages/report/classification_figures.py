"""Figures of a classification dataset."""

from collections.abc import Mapping, Sequence

import numpy as np

from semetric.classification.space import Notes
from semetric.pages.report.charts import BarRow, Line, bars, lines, matrix, points
from semetric.pages.report.colours import Families, Key
from semetric.pages.report.svg import FONT, PANEL, Figure

MOST_BARS = 20
MOST_NAMED_CLASSES = 300
WIDE = 900
NAME_ROOM = 204
# Classes in a confusion matrix: cells of 16 pixels for a finger, and of 5 for a pointer.
MOST_ON_A_PHONE, MOST_ON_A_SCREEN, SOME_ON_A_SCREEN = 14, 135, 50


def confusion(shares: np.ndarray, families: Families, model: str, worst: list[int]) -> Figure:
    """Where a screen would make the cells too small to hit, it shows the first of `worst`."""
    caption = (
        f"The stored model, {model}. Rows are true classes and columns answers, both in taxonomy "
        "order, so mild mistakes lie near the diagonal."
    )
    narrow, wide = (
        worst[:MOST_ON_A_PHONE],
        worst[:SOME_ON_A_SCREEN] * (len(worst) > MOST_ON_A_SCREEN),
    )
    return _matrix("Confusion matrix", caption, shares, families, "% of the class", narrow, wide)


def similarity(measure: str, values: np.ndarray, families: Families) -> Figure:
    caption = "Between every two classes, in taxonomy order."
    return _matrix(f"Similarity by {measure}", caption, values, families, "")


def _matrix(
    title: str,
    caption: str,
    values: np.ndarray,
    families: Families,
    unit: str,
    narrow: Sequence[int] = (),
    wide: Sequence[int] = (),
) -> Figure:
    """The file is as wide as it takes to name each class."""
    named = NAME_ROOM + FONT * len(values) if len(values) <= MOST_NAMED_CLASSES else 0
    sizes = (max(named, WIDE), ()), (PANEL, narrow), (WIDE, wide)
    whole, *by_screen = (matrix(values, families, width, unit, only) for width, only in sizes)
    return Figure(title, caption, [whole], by_screen=by_screen)


def concept(
    own: int, shares: Mapping[str, np.ndarray], lcs: np.ndarray, families: Families, setting: str
) -> Figure:
    """What one class is taken for, beside how related those classes are."""
    panels, used = [], set()
    for name, share in shares.items():
        top = [c for c in np.argsort(-share, kind="stable")[:MOST_BARS] if share[c]]
        rows = [
            BarRow(families.labels[c], share[c], families.keys[c], 100 * lcs[own, c], c == own)
            for c in top
        ]
        panels.append(bars(name, rows))
        used |= {row.key for row in rows}
    return Figure(
        f"What {families.labels[own]} is taken for",
        f"Bars are the share of its images, dots the lcs similarity, in percent. On {setting}.",
        panels,
        [key for key in families.legend if key in used],
        "SNCA paper, Figure 3",
    )


def spaces(views: Mapping[str, np.ndarray], truth: np.ndarray, families: Families) -> Figure:
    return Figure(
        "The space before and after learning",
        f"{len(truth)} scored images, flattened by t-SNE and marked by branch of the taxonomy.",
        [points(title, places, truth, families) for title, places in views.items()],
        families.legend,
        "SNCA paper, Figure 2b and 2c",
    )


def convergence(notes: Mapping[Key, Notes], feature: str) -> Figure:
    def steps(traces: Mapping[Key, Sequence[float]], first_is_unit: bool) -> list[Line]:
        drawn = []
        for key, own in traces.items():
            if own:
                y = 100 * np.array(own) / (max(own[0], 1e-12) if first_is_unit else 1)
                drawn.append(Line(key, range(len(y)), y, [(len(y) - 1, y[-1])]))
        return drawn

    drawn = {
        "Training loss (% of its start)": steps(
            {k: n.objective_trace for k, n in notes.items()}, True
        ),
        "Validation accuracy, mean over k (%)": steps(
            {k: n.validation_trace for k, n in notes.items()}, False
        ),
    }
    stops: dict[str, list[str]] = {}
    for key, note in notes.items():
        stops.setdefault(note.stop_reason, []).append(key.name)
    reasons = "; ".join(f"{reason} ({', '.join(names)})" for reason, names in stops.items())
    return Figure(
        "Convergence",
        f"On {feature} and the first seed. The accuracy is that of kNN on validation images, as a "
        "mean over a range of k that ends at a typical class's size, or at 30. It is thus not that "
        f"of the tables' k. Its peak sets the number of steps. Why each stopped: {reasons}.",
        [lines(title, "step", own, "whole") for title, own in drawn.items() if own],
        list(notes),
    )


def backing_off(curves: Sequence[Line], target: float, setting: str) -> Figure:
    return Figure(
        "Backing off",
        "A broader answer is right more often, and says less: specificity is 1 for a class and 0 "
        f"for the root or an error. Dots are the settings chosen for {target:g}%. On {setting}.",
        [lines("Specificity", "accuracy (%)", curves, rule=target)],
        [curve.key for curve in curves],
    )
