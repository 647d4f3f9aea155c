"""Tables of annotation results."""

from typing import Any

import numpy as np

from semetric.annotation.scores import annotation_scores, as_mask
from semetric.pages.tables import Table, grouped, published, spread

Stored = dict[str, Any]

PROTOCOLS = {
    "independent": "each image is tagged on its own",
    "batch": "each label's scores are divided by their maximum over the test set",
}
SCORES = {"precision": "P", "recall": "R", "f1": "F1", "n_plus": "N+"}
IMAGE_SCORES = {"image_precision": "P per image", "image_recall": "R per image"}
RESAMPLES = 200


def by_method(annotations: list[Stored], dataset: str) -> dict[str, list[Stored]]:
    own = (stored for stored in annotations if stored["parameters"]["dataset"] == dataset)
    return grouped(own, lambda stored: stored["parameters"]["method"])


def records(annotations: list[Stored]) -> list[dict[str, Any]]:
    return [
        {name: stored["parameters"][name] for name in ("dataset", "method")}
        | {"protocol": protocol, "seed": stored["parameters"]["seed"]}
        | stored["scores"][protocol]
        | {"validation_f1": stored["validation"][protocol]}
        | {"features": "+".join(stored["parameters"]["features"])}
        for stored in annotations
        for protocol in PROTOCOLS
    ]


def score_table(
    annotations: list[Stored], dataset: str, remarks: dict[str, str], protocol: str
) -> Table:
    """The paper's Table 2. Its protocol is unstated; the public code of its rivals uses batch."""
    paper = {row["method"]: row for row in published("annotation", remarks.get("published"))}
    columns = SCORES | IMAGE_SCORES
    header = ["Method", *columns.values(), *(["Published P / R / F1 / N+"] if paper else [])]
    note = f"{remarks.get('note', '')} Under {protocol}, {PROTOCOLS[protocol]}.".strip()
    table, f1 = Table(f"{dataset}: annotation, {protocol}", header, [], note), []
    for method, seeds in by_method(annotations, dataset).items():
        scores = {name: [stored["scores"][protocol][name] for stored in seeds] for name in columns}
        row = [method, *(spread(scores[name], 0 if name == "n_plus" else 1) for name in columns)]
        if paper:
            row.append(
                " / ".join(paper[method][name] for name in SCORES) if method in paper else ""
            )
        table.rows.append(row)
        f1.append(float(np.mean(scores["f1"])))
    table.mark_best(header.index("F1"), f1)
    return table


def f1_difference(
    ours: list[Stored], theirs: list[Stored], protocol: str
) -> tuple[float, float, float]:
    """Ours less theirs, with a 95% interval from resampling the test images."""
    ids = np.unique(np.concatenate([stored["ids"] for stored in ours]))
    positions = [np.searchsorted(ids, stored["ids"]) for stored in ours]

    def f1(stored: Stored, rows: np.ndarray) -> float:
        tags = as_mask(stored["tags"][protocol][rows], len(stored["labels"]))
        return annotation_scores(stored["truth"][rows], tags)["f1"]

    def gap(draws: np.ndarray) -> float:
        gaps = []
        for position, one, other in zip(positions, ours, theirs, strict=True):
            rows = np.repeat(np.arange(len(one["ids"])), draws[position])
            gaps.append(f1(one, rows) - f1(other, rows))
        return float(np.mean(gaps))

    rng, everyone = np.random.default_rng(0), np.ones(len(ids), int)
    resampled = [gap(rng.multinomial(len(ids), everyone / len(ids))) for _ in range(RESAMPLES)]
    mean, margin = gap(everyone), 1.96 * float(np.std(resampled))
    return mean, mean - margin, mean + margin
