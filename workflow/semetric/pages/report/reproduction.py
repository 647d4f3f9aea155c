"""What it takes to run an experiment again, and to know that its data were the same."""

import hashlib
import json
import platform
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version

import numpy as np

from semetric import __version__
from semetric.dataset.columns import Columns
from semetric.pages.pictures import data_address
from semetric.taxonomy.graph import Taxonomy

# Those that a score can depend on.
LIBRARIES = (
    *("snakemake", "numpy", "scipy", "scikit-learn", "numba", "pandas", "nltk", "pillow"),
    *("opencv-python-headless", "onnxruntime", "torch", "transformers"),
)
DIGITS = 16


@dataclass(frozen=True)
class Experiment:
    config: str  # as YAML, with every default
    results: str  # the output folder, as seen from the folder that it ran in

    @property
    def config_address(self) -> str:
        return data_address("application/yaml", self.config.encode(errors="surrogateescape"))

    def model_path(self, dataset: str) -> str:
        return f"{self.results}/models/{dataset}.h5"

    def review_command(self, dataset: str) -> str:
        return shlex.join(["semetric", "review", self.model_path(dataset), "-o", "audit.html"])

    @property
    def versions(self) -> dict[str, str]:
        found = {"semetric": __version__, "Python": platform.python_version()}
        for name in LIBRARIES:
            with suppress(PackageNotFoundError):
                found[name] = version(name)
        return found | {"System": f"{platform.system()} on {platform.machine()}"}


def data_digests(
    items: Columns, imported: Mapping[str, np.ndarray], taxonomy: Taxonomy | None
) -> dict[str, str]:
    """None of them depends on the folder that the data lie in, or on the order of the images."""
    order = np.argsort(items.ids, kind="stable")
    columns = items.ids, items.digests, items.labels, items.tags, items.splits, items.group_names
    rows = zip(*(column[order] for column in columns), strict=True)
    found = {"Images and labels": _digest(json.dumps(row).encode() for row in rows)}
    for name, vectors in imported.items():
        found[f"Vectors {name}"] = _digest(vectors[row].astype("<f4").tobytes() for row in order)
    if taxonomy:
        lines = ([taxonomy.nodes[node] for node in line] for line in taxonomy.lineages())
        found["Taxonomy"] = _digest(json.dumps(line).encode() for line in lines)
    return found


def _digest(parts: Iterable[bytes]) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part)
    return hashed.hexdigest()[:DIGITS]
