"""A taxonomy that came with the labels: a lineage for each, from rank columns or an export.

Nothing is guessed in reading it. Its table has a row for each label, which ends the row. Under
a header of ranks an empty cell is an unknown rank. Under `label` alone, rows have any length.
"""

import csv
import io
from collections.abc import Mapping, Sequence

from semetric.dataset.spreadsheets import same_text
from semetric.dataset.taxonomy_files.ranks import Lineage, nodes_of
from semetric.taxonomy.edges import Above, parents_by_name


def lineages_table(ranks: Sequence[str], ancestors: Mapping[str, Lineage]) -> str:
    text = io.StringIO()
    rows = [[*ranks, "label"], *([*above, label] for label, above in sorted(ancestors.items()))]
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def read_lineages(table: str) -> tuple[list[str], dict[str, Lineage]]:
    """The ranks' headings, and each label's ancestors."""
    header, *rows = filter(None, csv.reader(io.StringIO(table)))
    return header[:-1], {row[-1]: tuple(row[:-1]) for row in rows}


def lineages_graph(table: str) -> Above:
    """An unknown rank takes the name below it, which relates its label to no other."""
    _, ancestors = read_lineages(same_text(table))
    lineages = set()
    for label, above in ancestors.items():
        upwards = [label]
        for name in reversed(above):
            upwards.append(name or upwards[-1])
        lineages.add(tuple(reversed(upwards)))
    return parents_by_name(nodes_of(lineages, {*ancestors})[0])
