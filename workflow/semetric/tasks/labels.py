"""Checking a table's labels and placing them, alike for `fit`, `update`, `check` and a run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from semetric.dataset import checks
from semetric.dataset.taxonomy_files.descriptions import read_descriptions
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy, words_in
from semetric.dataset.taxonomy_files.source import TaxonomySource
from semetric.errors import warn
from semetric.model.classes import Classes

MOST_OF_A_KIND = 5


@dataclass(frozen=True)
class PlacedLabels:
    classes: Classes | None
    keyword_taxonomy: KeywordTaxonomy | None
    lineages: list[str]  # a few, by which a reader sees whether the taxonomy was understood


def place_labels(
    table: pd.DataFrame,
    tasks: Sequence[str],
    taxonomy_source: TaxonomySource,
    descriptions: str | None = None,
    by_name: Iterable[str] = (),
    keyword_parents: Iterable[tuple[str, str]] = (),
) -> PlacedLabels:
    """Place the labels of each task in the taxonomy, and warn of every guess.

    `descriptions` is a file. `by_name` adds the classes that an image-text model knows without an
    image, and `keyword_parents` the (child, parent) pairs that the photos brought along.
    """
    classes, keyword_taxonomy, lineages = None, None, []
    if "classification" in tasks and (labels := [*filter(None, table["label"]), *by_name]):
        classes = Classes.placed(labels, taxonomy_source, read_descriptions(descriptions))
        warn(*classes.notices)
        lineages += classes.lineages()
    if "annotation" in tasks:
        words = words_in(table["tags"])
        keyword_taxonomy = KeywordTaxonomy.under(taxonomy_source).grown(words, keyword_parents)
        lineages += keyword_taxonomy.lineages(words)
    return PlacedLabels(classes, keyword_taxonomy, lineages)


def label_notices(
    table: pd.DataFrame,
    tasks: Sequence[str],
    test: np.ndarray | None = None,
    by_name: bool = False,
    ks: Sequence[int] = (),
) -> list[str]:
    """A sentence for each weakness of the labels that does not stop the work.

    `test` is a mask of the rows, by default those that the table marks. Identical pictures are
    noticed only once the table has their digests.
    """
    test = (table["split"] == "test").to_numpy() if test is None else test
    notices = []
    if "classification" in tasks:
        notices += checks.class_notices(table, test, ks, by_name) + _few(checks.conflicts(table))
    if "annotation" in tasks:
        notices += checks.tag_notices(table, test)
    return notices + _few(checks.leaks(table))


def _few(notices: list[str]) -> list[str]:
    more = len(notices) - MOST_OF_A_KIND
    return notices[:MOST_OF_A_KIND] + [f"and {more} more of that kind"] * (more > 0)
