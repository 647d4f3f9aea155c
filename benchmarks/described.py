"""The five datasets as DINOv2 vectors, from the workflow's cache, in the form that `fit` takes."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import inputs
import semetric
from semetric.bundle import ROOT

DATA = Path(os.environ.get("SEMETRIC_DATA", ROOT.parent / "shared" / "data"))
SEEDS = (0, 1, 2)

warnings.simplefilter("ignore", semetric.InputWarning)


@dataclass
class Described:
    table: pd.DataFrame  # id, label and group
    vectors: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Described":
        return Described(self.table.iloc[rows], self.vectors[rows])

    @property
    def embeddings(self) -> dict[str, np.ndarray]:
        return {"dinov2": self.vectors}


def described(dataset: str) -> tuple[Described, np.ndarray]:
    """With each image's given split."""
    manifest = inputs.artifact("five-sets", "manifest", "manifest", dataset)
    features = inputs.artifact("five-sets", "features/dinov2/plain", "features", dataset)
    columns = {"id": manifest["ids"], "label": manifest["labels"], "group": manifest["links"]}
    return Described(pd.DataFrame(columns), features["vectors"]), manifest["splits"]
