"""Figures of a classification dataset."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from semetric.classification.space import Notes
from semetric.pages.canvas import COLOURS, OTHER, short
from semetric.taxonomy.graph import Taxonomy

MOST_NAMED_CLASSES = 100
MOST_BARS = 20


class Families:
    """The classes in taxonomy order, and in a few broad families to colour by."""

    def __init__(self, labels: Sequence[str], taxonomy: Taxonomy) -> None:
        self.labels, self.lcs = list(labels), taxonomy.similarity("lcs")
        self.names = [short(label) for label in labels]
        lineages = taxonomy.lineages()
        self.order = sorted(range(len(labels)), key=lambda own: lineages[own])
        families = [self.order]
        # Split the largest family that can be split without running out of colours.
        while splits := [
            (len(family), position, parts)
            for position, family in enumerate(families)
            if 1 < len(parts := _branches(family, lineages)) <= len(COLOURS) - len(families) + 1
        ]:
            _, position, parts = max(splits)
            families[position : position + 1] = parts
        node_names = taxonomy.plain_names(labels)
        self.colours, self.legend = [OTHER] * len(labels), []
        if len(families) == 1:  # more branches than colours: the classes share them in turn
            self.colours = [COLOURS[own % len(COLOURS)] for own in range(len(labels))]
            return
        for family, colour in zip(families, COLOURS, strict=False):
            node = lineages[family[0]][_shared_depth(family, lineages) - 1]
            name = labels[family[0]] if len(family) == 1 else node_names[node]
            self.legend.append(Patch(color=colour, label=f"\u200b{short(name)}"))
            for own in family:
                self.colours[own] = colour


def _shared_depth(family: list[int], lineages: list[list[int]]) -> int:
    levels = zip(*(lineages[own] for own in family), strict=False)
    shared = [len(set(nodes)) == 1 for nodes in levels]
    return [*shared, False].index(False)


def _branches(family: list[int], lineages: list[list[int]]) -> list[list[int]]:
    depth = _shared_depth(family, lineages)
    parts: dict[tuple[int, ...], list[int]] = {}
    for own in family:
        parts.setdefault(tuple(lineages[own][depth : depth + 1]), []).append(own)
    return list(parts.values())


def matrix(
    values: np.ndarray, classes: Families, title: str, axes_titles: Sequence[str] = ()
) -> Figure:
    count = len(values)
    side = float(np.clip(2.5 + 0.15 * count, 4.5, 12))
    figure = Figure((side + 0.8, side))
    axes = figure.subplots()
    ordered = values[np.ix_(classes.order, classes.order)]
    figure.colorbar(axes.imshow(ordered, cmap="Blues", interpolation="none"), shrink=0.6)
    names = [classes.names[own] for own in classes.order] if count <= MOST_NAMED_CLASSES else []
    size = 8 if count <= 50 else 6
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(title=title, **dict(zip(("ylabel", "xlabel"), axes_titles, strict=False)))
    return figure


def concept_chart(
    own: int, shares: Mapping[str, np.ndarray], lcs: np.ndarray, classes: Families
) -> Figure:
    """The paper's Figure 3: what one class is taken for, beside how related those classes are."""
    columns = min(len(shares), 3)
    rows = -(-len(shares) // columns)
    figure = Figure((3.7 * columns + 0.3, 2.9 * rows + 0.8))
    figure.suptitle(
        f"Test images of {classes.names[own]}: share (bars) and lcs similarity (dots), %"
    )
    for number, (name, share) in enumerate(shares.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        top = [c for c in np.argsort(-share, kind="stable")[:MOST_BARS] if share[c]]
        edges = ["black" if c == own else "none" for c in top]
        axes.bar(
            range(len(top)), share[top], color=[classes.colours[c] for c in top], edgecolor=edges
        )
        axes.plot(100 * lcs[own, top], "k.")
        axes.set_xticks(range(len(top)), [classes.names[c] for c in top], rotation=90, fontsize=7)
        axes.set(title=name, ylim=(0, 105))
    figure.legend(handles=classes.legend, loc="outside lower center", ncols=2 * columns)
    return figure


def spaces(views: Mapping[str, np.ndarray], truth: np.ndarray, classes: Families) -> Figure:
    figure = Figure((10.5, 4.6))
    for axes, (title, points) in zip(figure.subplots(1, len(views)), views.items(), strict=True):
        axes.scatter(*points.T, c=[classes.colours[own] for own in truth], s=9, linewidths=0)
        axes.set(title=title, xticks=[], yticks=[])
    figure.legend(handles=classes.legend, loc="outside right center")
    return figure


def convergence(notes: Mapping[str, Notes]) -> Figure:
    figure = Figure((10.5, 3.4))
    left, right = figure.subplots(1, 2)
    for name, note in notes.items():
        trace = np.array(note.objective_trace)
        left.plot(trace / max(trace[0], 1e-12), ".-", label=f"{name}: {note.stop_reason}")
        right.plot(100 * np.array(note.held_out_trace), ".-")
    left.set(xlabel="step", ylabel="loss, relative to the start", title="On all training images")
    right.set(xlabel="step", ylabel="kNN accuracy (%)", title="On held-out training images")
    for axes in (left, right):
        axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside right center")
    return figure


def backing_off(
    curves: Mapping[str, np.ndarray], chosen: Mapping[str, tuple], target: float
) -> Figure:
    figure = Figure((7.5, 3.8))
    axes = figure.subplots()
    for number, (name, curve) in enumerate(curves.items()):
        dashes = "--" if number >= 10 else "-"  # the colours repeat from here
        (line,) = axes.plot(100 * curve[:, 0], curve[:, 1], dashes, label=name)
        axes.plot(*chosen[name], "o", color=line.get_color())
    axes.axvline(target, color=OTHER, linestyle=":")
    axes.set(xlabel="test accuracy (%)", ylabel="specificity", ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure
