"""Vectors in made-up classes, as the tables and embeddings that `fit` takes."""

import numpy as np
import pandas as pd

from projects import write_csv


class World:
    """Classes come in families of `kin`, and relatives lie close."""

    def __init__(self, classes=8, kin=2, spread=1.0, width=12, seed=0):
        self.rng, self.spread, self.kin = np.random.default_rng(seed), spread, kin
        families = self.rng.normal(size=(classes, width))[np.arange(classes) // kin]
        self.centres = 1.2 * families + 0.7 * self.rng.normal(size=(classes, width))
        self.labels = np.array([f"c{n:02d}" for n in range(classes)])
        self.made = 0

    def draw(self, y):
        """A table with id and label, and its embeddings."""
        y = np.asarray(y)
        X = self.centres[y] + self.spread * self.rng.normal(size=(len(y), self.centres.shape[1]))
        ids = [f"i{self.made + n:05d}" for n in range(len(y))]
        self.made += len(y)
        return pd.DataFrame({"id": ids, "label": self.labels[y]}), {"x": X.astype(np.float32)}

    def each(self, count):
        return self.draw(np.tile(np.arange(len(self.labels)), count))

    def taxonomy(self, folder):
        rows = [[label, f"family{n // self.kin}"] for n, label in enumerate(self.labels)]
        write_csv(folder / "tree.csv", [["child", "parent"], *rows])
        return folder / "tree.csv"
