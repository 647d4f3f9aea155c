"""The annotation paper's Figure 2."""

from collections.abc import Mapping

from semetric.evaluation.annotation import PROTOCOLS, Annotations
from semetric.evaluation.frequency_bands import recall_by_frequency
from semetric.pages.report.charts import Line, lines
from semetric.pages.report.colours import method_keys
from semetric.pages.report.svg import Figure

SCORES = {"precision": "P (%)", "recall": "R (%)", "n_plus": "N+"}


def annotation_figures(methods: Mapping[str, Annotations]) -> dict[str, Figure]:
    figures = {
        "neighbourhood-size": _neighbourhood_sizes(methods),
        "recall-by-frequency": _recall_by_frequency(methods),
    }
    return {name: figure for name, figure in figures.items() if figure}


def _neighbourhood_sizes(methods: Mapping[str, Annotations]) -> Figure | None:
    keys = method_keys(methods)
    curves = {keys[name]: own.tuning.curve for name, own in methods.items() if own.tuning.curve}
    if not curves:
        return None

    def drawn(score: str) -> list[Line]:
        every = {key: [(p["size"], p[score]) for p in curve] for key, curve in curves.items()}
        return [Line.through(key, points) for key, points in every.items()]

    return Figure(
        "Scores by neighbourhood size",
        "Five tags under batch, on the first seed's validation images. A method in which no set "
        "number of neighbours votes has no line.",
        [lines(title, "neighbours that vote", drawn(s), "log") for s, title in SCORES.items()],
        list(curves),
        "LSDM paper, Figure 2, top",
    )


def _recall_by_frequency(methods: Mapping[str, Annotations]) -> Figure | None:
    keys, panels = method_keys(methods), []
    for protocol in PROTOCOLS:
        drawn = []
        for name, found in methods.items():
            if not len(bands := recall_by_frequency(found, protocol)):
                return None
            drawn.append(Line.through(keys[name], bands[["images", "recall"]].to_numpy().tolist()))
        panels.append(
            lines(f"Mean recall (%), {protocol}", "training images per keyword", drawn, "log")
        )
    sizes = ", ".join(map(str, bands["keywords"]))
    return Figure(
        "Recall of rare and of frequent keywords",
        f"Five tags, on the first seed. The dots, from the left, are groups of {sizes} keywords.",
        panels,
        [keys[name] for name in methods],
        "LSDM paper, Figure 2, bottom",
    )
