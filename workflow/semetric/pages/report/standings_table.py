"""The methods in order, as the first table of a section."""

from semetric.evaluation.standings import Verdict
from semetric.pages.report.tables import Table, fixed, signed


def standings_table(verdict: Verdict, dataset: str, seeds: int, by_class: bool) -> Table:
    score = "Accuracy" if by_class else "F1, independent"
    header = ["Method", score, "95% interval", "Difference from stored", "Validation"]
    note = "Each method at its most accurate setting." if by_class else "Five tags per image."
    table = Table(
        f"{dataset}: standings",
        header + ["Hierarchical cost", "Feature"] * by_class,
        [],
        f"{note} Differences are paired by image, and have their 95% interval in brackets.",
        seeds=seeds,
        bold_is="the stored model",
    )
    ends = [end for own in verdict.standings for end in own.score]
    least, span = min(ends), max(max(ends) - min(ends), 1e-3)
    for row, own in enumerate(verdict.standings):
        value, low, high = map(fixed, own.score)
        gap = signed(own.gap, 1) if own.gap else ""
        cells = [own.method, value, f"{low} to {high}", gap, fixed(own.validation)]
        table.rows.append(cells if own.cost is None else [*cells, fixed(own.cost, 3), own.setting])
        table.ranges[row, 2] = [(end - least) / span for end in own.score]
        if not own.gap:
            table.bold |= {(row, column) for column in range(len(table.header))}
    return table
