"""Tables of annotation results."""

from collections.abc import Mapping, Sequence

import pandas as pd

from semetric.evaluation.annotation import Annotations
from semetric.evaluation.comparisons import over_seeds
from semetric.grid import BASELINE, Remarks
from semetric.pages.report.tables import Table, published, signed, spread

Methods = Mapping[str, Sequence[Annotations]]

PROTOCOLS = {
    "independent": "each image is tagged on its own",
    "batch": "each label's scores are divided by their maximum over the test set",
}
SCORES = {"precision": "P", "recall": "R", "f1": "F1", "n_plus": "N+"}
IMAGE_SCORES = {"image_precision": "P per image", "image_recall": "R per image"}
KEYWORD_SCORES = {
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "mean_average_precision": "mAP",
    "micro_precision": "Micro precision",
    "micro_recall": "Micro recall",
    "keywords_per_image": "Keywords per image",
}


def score_tables(methods: Methods, dataset: str, remarks: Remarks) -> list[Table]:
    """The paper's Table 2. Its protocol is unstated; the public code of its rivals uses batch."""
    tables = [_score_table(methods, dataset, remarks, protocol) for protocol in PROTOCOLS]
    return [*tables, _keyword_table(methods, dataset, remarks)]


def gain_table(gains: pd.DataFrame, dataset: str) -> Table:
    rows = [
        [str(method), *(signed(gain, 1) for gain in own[["gain", "low", "high"]].to_numpy())]
        for method, own in gains.groupby("method", sort=False)
    ]
    header = ["Method", *(f"F1, {protocol}" for protocol in PROTOCOLS), "Micro F1 of keywords"]
    note = "Paired differences with 95% intervals, not corrected for the number of rows."
    return Table(f"{dataset}: gain over {BASELINE}", header, rows, note)


def _keyword_table(methods: Methods, dataset: str, remarks: Remarks) -> Table:
    scores = [over_seeds([found.keyword_scores() for found in own]) for own in methods.values()]
    rows = [
        [method, *(spread(own[name]) for name in KEYWORD_SCORES)]
        for method, own in zip(methods, scores, strict=True)
    ]
    note = f"{remarks.caption} An image gets every keyword that is likely enough.".strip()
    header = ["Method", *KEYWORD_SCORES.values()]
    table = Table(f"{dataset}: keywords that hold", header, rows, note, _seeds(methods))
    for column, name in enumerate(list(KEYWORD_SCORES)[:3], 1):
        table.mark_best(column, [own[name]["mean"] for own in scores])
    return table


def _score_table(methods: Methods, dataset: str, remarks: Remarks, protocol: str) -> Table:
    paper = {row["method"]: row for row in published("annotation", remarks.published)}
    columns = SCORES | IMAGE_SCORES
    header = ["Method", *columns.values(), *(["Published P / R / F1 / N+"] if paper else [])]
    note = (
        f"{remarks.caption} Five tags per image. Under {protocol}, {PROTOCOLS[protocol]}.".strip()
    )
    table, f1 = Table(f"{dataset}: annotation, {protocol}", header, [], note, _seeds(methods)), []
    for method, seeds in methods.items():
        scores = over_seeds([found.scores(protocol) for found in seeds])
        row = [method, *(spread(scores[name], 0 if name == "n_plus" else 1) for name in columns)]
        if paper:
            row.append(
                " / ".join(paper[method][name] for name in SCORES) if method in paper else ""
            )
        table.rows.append(row)
        f1.append(scores["f1"]["mean"])
    table.mark_best(header.index("F1"), f1)
    table.paper = "LSDM paper, Table 2"
    return table


def _seeds(methods: Methods) -> int:
    return max(map(len, methods.values()))
