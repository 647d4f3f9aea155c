"""The whole workflow on synthetic rows: python benchmarks/million.py FOLDER [ROWS...]

`snca` and `auto` get each number of training rows (by default 100,000 and a million) of 384 values
in 1,000 classes, and a twentieth as many to test on. A run that was stopped resumes in FOLDER, and
its times are then those of the remaining jobs.
"""

import re
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from semetric import load_model
from semetric.blocks import row_blocks

WIDTH, CLASSES, BRANCHES, VARIANTS = 384, 1_000, 10, 4
NOISE = 2.4
WRONG_SHARE, COPIES = 0.02, 500
CONFIG = {
    "output": "results",
    "datasets": {
        "synthetic": {
            "manifest": "items.csv",
            "taxonomy": "tree.csv",
            "embeddings": {"rows": "rows.npy"},
            "note": "Synthetic rows.",
        }
    },
    "classification": {
        "features": ["rows"],
        "methods": ["snca", "auto"],
        "measures": ["lcs"],
        "k": [20],
        "seeds": [0],
        "controls": [],
        "unknowns": [],
    },
}


def synthetic_rows(y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each row sums a point for its family, genus, class and variant of the class, and noise.

    As in a network's embedding, the variance falls from one direction to the next.
    """
    fixed = np.random.default_rng(0)
    centres = np.zeros((1, WIDTH))
    for count, spread in ((BRANCHES, 0.7), (BRANCHES, 0.6), (BRANCHES, 0.5), (VARIANTS, 0.5)):
        centres = centres.repeat(count, axis=0)
        centres += spread * fixed.standard_normal(centres.shape)
    axes = np.linalg.qr(fixed.standard_normal((WIDTH, WIDTH)))[0]
    axes = (axes / np.sqrt(np.arange(10, WIDTH + 10))[:, None]).astype(np.float32)
    X = np.empty((len(y), WIDTH), np.float32)
    for rows in row_blocks(len(y), 4 * WIDTH):
        noise = rng.standard_normal(X[rows].shape, np.float32)
        noise *= NOISE * rng.uniform(0.5, 1.3, (len(noise), 1))
        noise += centres[y[rows] * VARIANTS + rng.integers(VARIANTS, size=len(noise))]
        X[rows] = noise @ axes
    return X


def write_project(folder: Path, training: int) -> None:
    """Some training labels are wrong, and some rows nearly copy another's, for the audit."""
    rng, count = np.random.default_rng(1), training + training // 20
    y = rng.permutation(count) % CLASSES
    X, planted = synthetic_rows(y, rng), np.full(count, "", object)
    some = rng.permutation(training)[: 2 * COPIES + int(WRONG_SHARE * training)]
    originals, copies, wrong = np.split(some, [COPIES, 2 * COPIES])
    X[copies] = X[originals] + 0.02 * X.std() * rng.standard_normal((COPIES, WIDTH))
    y[copies] = (y[originals] + 1) % CLASSES
    y[wrong] = (y[wrong] + rng.integers(1, CLASSES, len(wrong))) % CLASSES
    planted[copies], planted[wrong] = "copy", "wrong label"

    folder.mkdir(parents=True, exist_ok=True)
    names = [f"class{number:03d}" for number in range(CLASSES)]
    items = pd.DataFrame({"id": [f"row{number:07d}" for number in range(count)]})
    items["id"].to_csv(folder / "rows.ids.txt", index=False, header=False)
    np.save(folder / "rows.npy", X)
    items.assign(planted=planted)[planted != ""].to_csv(folder / "planted.csv", index=False)
    split = np.where(np.arange(count) < training, "train", "test")
    items.assign(label=np.array(names)[y], split=split).to_csv(folder / "items.csv", index=False)
    pairs = [(name, f"genus{name[5:7]}") for name in names]
    pairs += [(f"genus{n:02d}", f"family{n // BRANCHES}") for n in range(BRANCHES**2)]
    pd.DataFrame(pairs, columns=["child", "parent"]).to_csv(folder / "tree.csv", index=False)
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))


def run(folder: Path) -> np.ndarray:
    """Seconds of wall time and of CPU time."""

    def clocks() -> np.ndarray:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.monotonic(), used.ru_utime + used.ru_stime])

    started = clocks()
    command = [sys.executable, "-m", "semetric", "run", "config.yaml", "--cores", "2"]
    subprocess.run(command, cwd=folder, check=True, stdout=sys.stderr)
    return clocks() - started


def print_results(folder: Path) -> None:
    logs, tables = folder / "results" / "logs", folder / "results" / "tables"
    jobs = []
    for log in logs.rglob("*.log"):
        last = re.findall(r"done in (\S+) s, peak memory (\d+) MB, (\S+) s", log.read_text())[-1]
        seconds, peak, cpu = map(float, last)
        jobs.append((peak, seconds, cpu, log.relative_to(logs).with_suffix("")))
    for job in sorted(jobs, reverse=True):
        print("{:8.0f} MB{:8.0f} s{:8.0f} s of CPU time  {}".format(*job))
    scores = pd.read_csv(tables / "classification.csv")
    print(scores[["method", "accuracy", "top5_accuracy", "calibration_error"]].to_string())
    audit = pd.read_csv(tables / "audit" / "synthetic.csv", usecols=["id", "reason"])
    audit = audit.merge(pd.read_csv(folder / "planted.csv"), how="left").fillna("none")
    print(pd.crosstab(audit["reason"], audit["planted"]), flush=True)


def print_searches(folder: Path) -> None:
    """One query at a time. The first of a kind also prepares what later ones share."""
    model, rng = (
        load_model(folder / "results" / "models" / "synthetic.h5"),
        np.random.default_rng(2),
    )
    (vectors,) = model.parts[0].training.vectors
    count, queries = len(vectors), synthetic_rows(np.arange(4), rng)

    def time_searches(title: str, **how: Any) -> None:
        seconds = []
        for query in queries:
            started = time.perf_counter(), time.process_time()
            model.search({"rows": query[None]}, **how)
            seconds.append((time.perf_counter() - started[0], time.process_time() - started[1]))
        first, later = seconds[0], np.median(seconds[1:], axis=0)
        figures = "{:.2f} s ({:.2f} s of CPU time), then {:.2f} s ({:.2f})".format(*first, *later)
        print(f"Search of {count:,} {title}: {figures}", flush=True)

    time_searches("training rows by meaning")
    embedded = model.embed(embeddings={"rows": vectors[:CLASSES]})
    time_searches("rows of `embed`", collection=np.tile(embedded, (count // CLASSES, 1)))
    time_searches("training rows by look", by="look")


def main(root: Path, sizes: list[int]) -> None:
    times = []
    for size in sizes:
        folder = root / str(size)
        if not (folder / "config.yaml").exists():
            write_project(folder, size)
        times.append(run(folder))
        print("{:,} rows: {:.1f} min, and {:.1f} min of CPU time".format(size, *times[-1] / 60))
        print_results(folder)
        print_searches(folder)
    if len(sizes) > 1:
        print("Growth: {:.1f}-fold, and {:.1f}-fold in CPU time".format(*times[-1] / times[0]))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])) or [100_000, 1_000_000])
