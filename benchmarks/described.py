"""The five datasets as tables and as DINOv2 vectors, in the form that `fit` takes.

The vectors go through semetric's cache, so each picture is described once.
"""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import semetric
from semetric.bundle import ROOT
from semetric.dataset.data import read_data
from semetric.dataset.splitting import draw_split
from semetric.dataset.table import columns_of

DATA = Path(os.environ.get("SEMETRIC_DATA", ROOT.parent / "shared" / "data"))
SEEDS = (0, 1, 2)
SOURCES = {
    "caltech101-animals": "caltech101-animals",
    "imagenet20-tiny": "imagenet20-tiny",
    "grocery": "grocery/manifest.csv",
    "plankton": "plankton/images",
    "cifar100n": "cifar100n/clean.csv",
}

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


def listed(dataset: str) -> pd.DataFrame:
    """With each image's id, path, label and given split."""
    return read_data(DATA / SOURCES[dataset]).table


def halves(dataset: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test images: the given split, or else half of each class."""
    table = listed(dataset)
    test = draw_split(columns_of(table), 0, 0.5).test
    return table[~test][["path", "label"]], table[test][["path", "label"]]


def taxonomy_of(dataset: str) -> dict[str, Path]:
    """As arguments of `fit`."""
    if dataset == "caltech101-animals":
        return {"concepts": ROOT / "data" / "concepts" / f"{dataset}.csv"}
    own = DATA / dataset / "taxonomy.csv"
    return {"taxonomy": own} if own.exists() else {}


def described(dataset: str) -> tuple[Described, np.ndarray]:
    """At 224 pixels, with each image's given split."""
    table = listed(dataset)
    vectors = semetric.describe(table[["path"]]).to_numpy()
    columns = table[["id", "label"]].assign(group=np.arange(len(table)))
    return Described(columns, vectors), table["split"].to_numpy()
