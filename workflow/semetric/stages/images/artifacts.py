"""A dataset as the planner lists it, and as the experiment then uses it."""

from dataclasses import dataclass, field

import numpy as np

from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy
from semetric.dataset.taxonomy_files.source import TaxonomySource


@dataclass(frozen=True)
class TableLayout:
    """How a table was read, which a model remembers for its updates."""

    columns: dict[str, str] = field(default_factory=dict)
    ranks: list[str] = field(default_factory=list)
    taxonomy_source: TaxonomySource | None = None  # from its ranks, or an export's hierarchy


@dataclass(frozen=True)
class DatasetListing:
    version: str
    columns: dict[str, np.ndarray]  # those of `Columns` that are known before an image is opened
    notices: list[str]
    imageless: list[str]  # classes that are named without an image
    keyword_parents: list[tuple[str, str]]
    layout: TableLayout
    problem: str = ""  # why an archive's content cannot be used


@dataclass(frozen=True)
class Manifest(Columns):
    """The readable images."""

    skipped: np.ndarray
    leaks: np.ndarray
    notices: list[str]
    imageless: list[str]
    keyword_tree: KeywordTaxonomy
    layout: TableLayout = field(default_factory=TableLayout)
