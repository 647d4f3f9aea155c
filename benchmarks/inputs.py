"""What the benchmarks run on. Real descriptors come from the workflow, which caches them."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image

from semetric.bundle import ROOT
from semetric.dataset.images.reading import read_image
from semetric.storage.hdf5 import read_content

sys.path.append(str(ROOT / "tests"))
from projects import write_lear_file

SEMETRIC = [sys.executable, "-m", "semetric"]
# Each of LEAR's files: its width, and the share of values that are not zero, as on Corel 5K.
FILES = {
    "Rgb.hvecs32": (4096, 0.1),
    "Lab.hvecs32": (4096, 0.03),
    "Hsv.hvecs32": (4096, 0.18),
    "Gist.fvec": (512, 1.0),
    "DenseSift.hvecs": (1000, 0.6),
    "DenseHue.hvecs": (100, 0.6),
}


def artifact(experiment: str, name: str, kind: str, dataset: str = "") -> dict[str, Any]:
    path = f"results/{experiment}/artifacts/{dataset or experiment}/{name}.h5"
    if not (ROOT / path).exists():
        command = [*SEMETRIC, "run", f"experiments/{experiment}.yaml", path]
        subprocess.run(command, cwd=ROOT, check=True)
    return read_content(ROOT / path, kind)


def fashion(count: int) -> dict[str, np.ndarray]:
    """GIST after PCA of `count` Fashion-MNIST training images, and of all 10,000 test images."""
    if not (ROOT / "downloads" / "fashion-mnist" / "manifest.csv").exists():
        script = [sys.executable, "scripts/make_fashion.py", "downloads/fashion-mnist"]
        subprocess.run(script, cwd=ROOT, check=True)
    X = artifact("fashion-mnist", "pca/gist/seed0", "pca")["vectors"]
    manifest = artifact("fashion-mnist", "manifest", "manifest")
    y, test = np.unique(manifest["labels"], return_inverse=True)[1], manifest["splits"] == "test"
    rows = np.random.default_rng(0).permutation(np.flatnonzero(~test))[:count]
    similarity = artifact("fashion-mnist", "similarity/lcs", "similarity")["matrix"]
    # Unit variance on average, since the peers do badly on GIST's own small scale.
    X = X / X[rows].std()
    return {"X": X[rows], "y": y[rows], "X_test": X[test], "y_test": y[test], "s": similarity}


def corel(feature: str, count: int) -> dict[str, np.ndarray]:
    fit = "given" if feature == "sift" else "plain"
    vectors = artifact("corel5k", f"features/{feature}/{fit}", "features")["vectors"]
    return {"X": np.random.default_rng(0).permutation(vectors)[:count]}


def grey_squares(count: int) -> dict[str, np.ndarray]:
    paths = sorted(ROOT.glob("data/clipart/images/*/*"))[:count]
    squares = [Image.fromarray(read_image(p)).convert("L").resize((128, 128)) for p in paths]
    return {"images": np.array(squares)}


def annotate_synthetic() -> dict[str, dict[str, Any]]:
    """Run IAPR TC-12's config on made-up features, and read time and memory from the logs."""
    config = yaml.safe_load((ROOT / "experiments" / "iaprtc12.yaml").read_text())
    config["annotation"] |= {"seeds": [0], "methods": ["2pknn", "lsdm", "auto"]}
    with tempfile.TemporaryDirectory() as work:
        _write_synthetic(Path(work, config["datasets"]["iaprtc12"]["lear"]))
        Path(work, "my.yaml").write_text(yaml.safe_dump(config))
        subprocess.run([*SEMETRIC, "run", "my.yaml", "--quiet", "all"], cwd=work, check=True)
        logs, largest = Path(work, config["output"], "logs"), {}
        jobs = [
            (re.findall(r"done in (\S+) s, peak memory (\d+)", log.read_text())[-1], log)
            for log in logs.rglob("*.log")
        ]
        for (seconds, peak), log in sorted(jobs, key=lambda job: int(job[0][1])):
            parts = log.relative_to(logs).with_suffix("").parts
            stage = parts[parts[0] == "iaprtc12"]
            largest[stage] = {"seconds": float(seconds), "peak": int(peak)}
    return largest


def _write_synthetic(folder: Path, words: int = 291, per_image: float = 5.7) -> None:
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    (folder / "iaprtc12_dictionary.txt").write_text("".join(f"w{n}\n" for n in range(words)))
    frequency = 1 / np.arange(5, words + 5)
    profiles = {
        file: rng.gamma(0.3, 1 / 0.3, (words, width)).astype(np.float32)
        for file, (width, _) in FILES.items()
    }
    for part, size in (("train", 17_665), ("test", 1_962)):
        labels = rng.random((size, words)) < per_image * frequency / frequency.sum()
        stem = folder / f"iaprtc12_{part}"
        Path(f"{stem}_list.txt").write_text("".join(f"{part}/{n}\n" for n in range(size)))
        write_lear_file(Path(f"{stem}_annot.hvecs"), labels)
        for file, (_, filled) in FILES.items():
            rates = (labels.astype(np.float32) @ profiles[file] + 1) / (per_image + 1)
            write_lear_file(Path(f"{stem}_{file}"), rng.poisson(rates * -np.log(1.001 - filled)))
