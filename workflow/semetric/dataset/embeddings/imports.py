"""A feature whose vectors a config names, in a file of embeddings or in LEAR's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from semetric.dataset.embeddings.files import ids_file, read_embeddings, rows_for
from semetric.dataset.sources import lear
from semetric.errors import warn


@dataclass(frozen=True)
class Import:
    feature: str
    path: str
    is_lear: bool = False
    distance: str = "l2"

    def files(self) -> list[Path]:
        if self.is_lear:
            return lear.feature_files(self.path, self.feature)
        return [Path(self.path), ids_file(self.path)]

    def vectors(self, wanted: Sequence[str]) -> np.ndarray:
        if self.is_lear:
            ids, vectors = lear.lear_feature(self.path, self.feature)
        else:
            found = read_embeddings(self.path)
            warn(*found.notices)
            ids, vectors = found.ids, found.vectors
        return vectors[rows_for(wanted, ids, self.path)]
