"""What the report says about one annotation dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from semetric.dataset.columns import Columns
from semetric.evaluation.annotation import KEYWORDS, Annotations, f1_interval
from semetric.evaluation.gains import gains
from semetric.evaluation.intervals import Interval
from semetric.evaluation.standings import Verdict, tagger_verdict
from semetric.grid import Remarks
from semetric.pages.report.annotation_tables import Methods, gain_table, score_tables
from semetric.pages.report.audit_gallery import audit_gallery
from semetric.pages.report.dataset_tables import feature_table
from semetric.pages.report.gallery import Gallery, positions, rows_to_hold
from semetric.pages.report.label_tables import keyword_tables
from semetric.pages.report.tables import Table
from semetric.tasks.evidence import Ground, with_examples

if TYPE_CHECKING:
    from semetric.model.tagger import Tagger

COMPARED = ("lsdm", "jec")  # the two that the paper's Figures 1 and 3 set side by side
RICH_EXAMPLES = 6
MOST_GROUNDS = 8


@dataclass(frozen=True)
class Neighbour:
    row: int  # among the training images
    distances: list[tuple[str, float]]  # under each of its keywords, the nearest first


@dataclass(frozen=True)
class Example:
    row: int  # among the scored images
    truth: list[str]
    tags: dict[str, list[str]]  # by method, like the neighbours
    neighbours: dict[str, list[Neighbour]]


@dataclass(frozen=True)
class AnnotationPage:
    model: "Tagger"
    items: Columns
    f1: Interval
    micro_f1: Interval
    keyword_scores: dict[str, float]
    answers: list[list[str]]  # a heading, and a row for each scored image
    verdict: Verdict
    scores: list[Table]
    gains: Table
    keywords: list[Table]
    features: Table
    neighbourhoods: list[Example]
    rich_examples: list[Example]  # those with the most keywords
    gallery: Gallery
    audit: Gallery | None


def annotation_page(
    methods: Methods,
    dataset: str,
    remarks: Remarks,
    model: "Tagger",
    items: Columns,
    vectors: list[np.ndarray],
    audit: Path | None,
    most_images: int,
) -> AnnotationPage:
    """`items` are the scored images, and `vectors` the model's descriptors of them."""
    found, training = methods[model.method][0], model.training
    names = [name for name in COMPARED if name in methods]
    compared = {name: methods[name][0] for name in names + [model.method] * (len(names) < 2)}
    row_of = {name: row for row, name in enumerate(training.items.ids)}
    has = np.zeros((len(training), len(found.labels)), bool)
    has[:, : len(model.labels)] = model.problem.corpus.labels

    def example(row: int) -> Example:
        tags = {n: own.labels[own.tags["independent"][row]].tolist() for n, own in compared.items()}
        neighbours = {
            name: [
                Neighbour(row_of[near.id], sorted(near.distances.items(), key=lambda pair: pair[1]))
                for near in shown.neighbours
            ]
            for name, own in compared.items()
            for shown in own.examples
            if shown.query == row
        }
        return Example(row, found.labels[found.truth[row]].tolist(), tags, neighbours)

    richest = np.argsort(-found.truth.sum(axis=1), kind="stable")[:RICH_EXAMPLES].tolist()
    labels, carriers = found.labels.tolist(), has.T.__getitem__
    return AnnotationPage(
        model=model,
        items=items,
        f1=f1_interval([found], "independent").within(0, 100),
        micro_f1=f1_interval([found], KEYWORDS).within(0, 100),
        keyword_scores=found.keyword_scores(),
        answers=_answers(found),
        verdict=tagger_verdict(methods, model.method),
        scores=score_tables(methods, dataset, remarks),
        gains=gain_table(gains(methods), dataset),
        keywords=keyword_tables(found),
        features=feature_table(training.descriptors, [part.shape[1] for part in vectors]),
        neighbourhoods=[example(shown.query) for shown in found.examples],
        rich_examples=list(map(example, richest)),
        gallery=_gallery(
            model, {n: own[0] for n, own in methods.items()}, items, vectors, has, most_images
        ),
        audit=audit_gallery(audit, training, labels, carriers, True) if audit else None,
    )


def _answers(found: Annotations) -> list[list[str]]:
    masks = found.truth, found.keywords, found.given("independent")
    columns = (["|".join(found.labels[row]) for row in mask] for mask in masks)
    return [["id", "truth", "keywords", "tags"], *map(list, zip(found.ids, *columns, strict=True))]


def _gallery(
    model: "Tagger",
    methods: Mapping[str, Annotations],
    items: Columns,
    vectors: list[np.ndarray],
    has: np.ndarray,
    most: int,
) -> Gallery:
    found = methods[model.method]
    badness = ((found.keywords != found.truth) * np.abs(found.probabilities - found.truth)).sum(
        axis=1
    )
    rest = np.random.default_rng(0).permutation(len(items))
    rows = rows_to_hold(found.ids, badness, rest, most)
    probabilities, truth = found.probabilities[rows], found.truth[rows]

    def by_chance(mask: np.ndarray) -> list[list[int]]:
        pairs = zip(positions(mask), probabilities, strict=True)
        return [sorted(own, key=(-probability).__getitem__) for own, probability in pairs]

    in_question = by_chance((found.keywords | found.given("independent"))[rows] | truth)
    grounds = [
        [Ground(label, float(probability[label])) for label in own[:MOST_GROUNDS]]
        for own, probability in zip(in_question, probabilities, strict=True)
    ]
    runs = {f"{model.method}, keywords that hold": by_chance(found.keywords[rows])}
    for name in dict.fromkeys([model.method, *methods]):
        runs[f"{name}, five tags"] = methods[name].tags["independent"][rows].tolist()
    queries, items = [part[rows] for part in vectors], items[rows]
    return Gallery(
        labels=found.labels.tolist(),
        total=len(found.ids),
        items=items,
        truth=positions(truth),
        runs=runs,
        own_runs=2,
        badness=badness[rows],
        training=model.training.items,
        grounds=with_examples(grounds, model.training, queries, items.groups, has.T.__getitem__),
    )
