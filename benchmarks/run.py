"""Time each kernel beside its peer: python benchmarks/run.py [NAME...]

Every side runs in a process of its own, on all cores, so that its peak memory is its own.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import inputs

HERE = Path(__file__).parent
PEER_PYTHON = HERE.parent / ".venv-peer" / "bin" / "python"


def measure(side: str, arrays: dict[str, Any], python: str | Path = sys.executable) -> dict:
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        np.savez(file.name, **arrays)
        return json.loads(subprocess.check_output([python, HERE / "sides.py", side, file.name]))


def describe(name: str, result: dict) -> str:
    extras = [f"{key} {value}" for key, value in result.items() if key not in ("seconds", "peak")]
    return f"  {name:<16}{result['seconds']:9.3f} s{result['peak']:7d} MB   {', '.join(extras)}"


def versus(title: str, ours: dict, peer: str, theirs: dict) -> Iterator[str]:
    yield f"{title}: {theirs['seconds'] / ours['seconds']:.1f} times as fast"
    yield describe("semetric", ours)
    yield describe(peer, theirs)


def snca_pass() -> Iterator[str]:
    data = inputs.fashion(10_000)
    ours, theirs = measure("snca_pass", data), measure("sklearn_nca_pass", data)
    yield from versus("One exact SNCA pass, n = 10,000, d = 80", ours, "scikit-learn", theirs)


def snca_fit() -> Iterator[str]:
    data = inputs.fashion(10_000)
    ours, theirs = measure("snca_fit", data), measure("sklearn_nca_fit", data)
    yield from versus("A default SNCA fit, n = 10,000, d = 80", ours, "scikit-learn", theirs)


def lmnn_fit() -> Iterator[str]:
    data = inputs.fashion(2_000)
    ours, theirs = measure("lmnn_fit", data), measure("metric_learn_fit", data, PEER_PYTHON)
    yield from versus("A default LMNN fit, n = 2,000, d = 80", ours, "metric-learn", theirs)


def gist() -> Iterator[str]:
    data = inputs.grey_squares(100)
    ours, theirs = measure("gist", data), measure("plain_gist", data)
    yield from versus("GIST of 100 images on one core", ours, "float64 NumPy", theirs)


def distances() -> Iterator[str]:
    for kind, feature in (("l1", "rgb"), ("chi2", "rgb"), ("chi2", "sift")):
        data = inputs.corel(feature, 2_000) | {"kind": kind}
        ours, theirs = measure("distances", data), measure("sklearn_distances", data)
        zeros = np.mean(data["X"] == 0)
        title = f"{kind} between 2,000 {feature} histograms ({zeros:.0%} zeros)"
        yield from versus(title, ours, "scikit-learn", theirs)


def scaling() -> Iterator[str]:
    small, large = (measure("snca_fit", inputs.fashion(n)) for n in (6_000, 60_000))
    yield f"SNCA fit, from 6,000 to 60,000 images: {large['seconds'] / small['seconds']:.1f}-fold"
    yield describe("6,000", small)
    yield describe("60,000", large)


def annotation_memory() -> Iterator[str]:
    yield "Annotation on synthetic features of IAPR TC-12's size, the largest job of each stage"
    for stage, result in inputs.annotate_synthetic().items():
        yield describe(stage, result)


BENCHMARKS = snca_pass, snca_fit, lmnn_fit, gist, distances, scaling, annotation_memory

if __name__ == "__main__":
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    if not set(sys.argv[1:]) <= by_name.keys():
        sys.exit(f"Choose from: {' '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        for line in by_name[name]():
            print(line, flush=True)
