"""Tables of annotation results."""

from collections.abc import Mapping, Sequence

from semetric.evaluation.annotation import Annotations
from semetric.evaluation.comparisons import over_seeds
from semetric.grid import Remarks
from semetric.pages.tables import Table, published, spread

Methods = Mapping[str, Sequence[Annotations]]

PROTOCOLS = {
    "independent": "each image is tagged on its own",
    "batch": "each label's scores are divided by their maximum over the test set",
}
SCORES = {"precision": "P", "recall": "R", "f1": "F1", "n_plus": "N+"}
IMAGE_SCORES = {"image_precision": "P per image", "image_recall": "R per image"}


def score_tables(methods: Methods, dataset: str, remarks: Remarks) -> list[Table]:
    """The paper's Table 2. Its protocol is unstated; the public code of its rivals uses batch."""
    return [_score_table(methods, dataset, remarks, protocol) for protocol in PROTOCOLS]


def _score_table(methods: Methods, dataset: str, remarks: Remarks, protocol: str) -> Table:
    paper = {row["method"]: row for row in published("annotation", remarks.published)}
    columns = SCORES | IMAGE_SCORES
    header = ["Method", *columns.values(), *(["Published P / R / F1 / N+"] if paper else [])]
    note = f"{remarks.caption} Under {protocol}, {PROTOCOLS[protocol]}.".strip()
    table, f1 = Table(f"{dataset}: annotation, {protocol}", header, [], note), []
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
    return table
