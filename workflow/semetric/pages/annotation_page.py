"""What the report says about one annotation dataset."""

from dataclasses import dataclass

from semetric.dataset.columns import Columns
from semetric.evaluation.comparisons import Leader, best_annotator
from semetric.grid import Remarks
from semetric.pages.annotation_tables import Methods, score_tables
from semetric.pages.pictures import Picture
from semetric.pages.tables import Table

COMPARED = ("lsdm", "jec")  # the two that the paper's Figure 1 sets side by side


@dataclass(frozen=True)
class MethodRow:
    method: str
    tags: list[str]
    neighbours: list[tuple[Picture, dict[str, float]]]


@dataclass(frozen=True)
class ExampleCard:
    picture: Picture
    truth: list[str]
    rows: list[MethodRow]


@dataclass(frozen=True)
class AnnotationPage:
    leader: Leader
    chosen: str
    tables: list[Table]
    examples: list[ExampleCard]


def annotation_page(
    methods: Methods, dataset: str, remarks: Remarks, chosen: str, manifest: Columns
) -> AnnotationPage:
    paths = dict(zip(manifest.ids, manifest.paths, strict=True))
    shown = {name: methods[name][0] for name in (chosen, *COMPARED) if name in methods}
    first = shown[chosen]

    def card(number: int) -> ExampleCard:
        query = first.examples[number].query
        rows = [
            MethodRow(
                name,
                found.labels[found.tags["independent"][query]].tolist(),
                [
                    (Picture(n.id, paths[n.id]), n.distances)
                    for n in found.examples[number].neighbours
                ],
            )
            for name, found in shown.items()
        ]
        picture = Picture(first.ids[query], paths[first.ids[query]])
        return ExampleCard(picture, first.labels[first.truth[query]].tolist(), rows)

    cards = list(map(card, range(len(first.examples))))
    return AnnotationPage(
        best_annotator(methods), chosen, score_tables(methods, dataset, remarks), cards
    )
