"""What the image stages write."""

from dataclasses import dataclass

import numpy as np

from semetric.dataset.columns import Columns
from semetric.dataset.taxonomy_files.keyword_taxonomy import KeywordTaxonomy


@dataclass(frozen=True)
class Manifest(Columns):
    """The readable images."""

    skipped: np.ndarray
    leaks: np.ndarray
    notices: list[str]
    imageless: list[str]  # classes that are named without an image
    keyword_tree: KeywordTaxonomy
