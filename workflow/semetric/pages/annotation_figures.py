"""The annotation paper's Figure 2."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from semetric.evaluation.annotation import Annotations

FREQUENCY_EDGES = np.array([1, 5, 10, 20, 50, 100, 300, 1000])


def neighbourhood_sizes(methods: Mapping[str, Annotations]) -> Figure:
    figure = Figure((11, 3.4))
    titles = {"precision": "Precision (%)", "recall": "Recall (%)", "n_plus": "N+"}
    for axes, (score, title) in zip(figure.subplots(1, 3), titles.items(), strict=True):
        for name, stored in methods.items():
            curve = stored.validation.curve
            axes.plot([p["size"] for p in curve], [p[score] for p in curve], ".-", label=name)
        axes.set(title=title, xscale="log", xlabel="K1 per label, or K in all")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure


def recall_by_frequency(methods: Mapping[str, Annotations]) -> Figure:
    figure = Figure((11, 3.4))
    axes = figure.subplots()
    first = next(iter(methods.values()))
    truth = first.truth
    tested = truth.any(axis=0)
    bands = np.searchsorted(FREQUENCY_EDGES, first.frequencies[tested], side="right")
    used, sizes = np.unique(bands, return_counts=True)
    width = 0.85 / len(methods)
    for number, (name, stored) in enumerate(methods.items()):
        hits = stored.given("independent") & truth
        recall = 100 * hits.sum(axis=0)[tested] / truth.sum(axis=0)[tested]
        places = np.arange(len(used)) + (number - (len(methods) - 1) / 2) * width
        axes.bar(places, [recall[bands == band].mean() for band in used], width, label=name)
    edges = FREQUENCY_EDGES
    spans = [
        "0",
        *(f"{a} to {b - 1}" for a, b in pairwise(edges)),
        f"{edges[-1]}+",
    ]
    ticks = [f"{spans[b]}\n({n})" for b, n in zip(used, sizes, strict=True)]
    axes.set_xticks(range(len(used)), ticks)
    axes.set(xlabel="training images per label (number of labels)", ylabel="mean test recall (%)")
    figure.legend(loc="outside right center")
    return figure
