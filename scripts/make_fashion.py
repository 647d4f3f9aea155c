"""Write Fashion-MNIST as PNG files, from Debian's dataset-fashion-mnist.

python scripts/make_fashion.py data/fashion --per-class 80    the bundled subset
python scripts/make_fashion.py downloads/fashion-mnist        all 70,000, with the official split
"""

import argparse
import csv
import gzip
from pathlib import Path

import numpy as np
from PIL import Image

SOURCE = Path("/usr/share/datasets/fashion-mnist")
LABELS = "t-shirt trouser pullover dress coat sandal shirt sneaker bag ankle-boot".split()  # noqa: SIM905


def read_part(part: str) -> tuple[np.ndarray, np.ndarray]:
    def values(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((SOURCE / name).read_bytes()), np.uint8, offset=header)

    images = values(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    return images, values(f"{part}-labels-idx1-ubyte.gz", 8)


def main(target: Path, per_class: int | None) -> None:
    parts = {"train": "train"} if per_class else {"train": "train", "test": "t10k"}
    rows = []
    for split, part in parts.items():
        images, classes = read_part(part)
        for number, label in enumerate(LABELS):
            (target / "images" / label).mkdir(parents=True, exist_ok=True)
            for index in np.flatnonzero(classes == number)[:per_class]:
                path = f"images/{label}/{split}-{index:05d}.png"
                Image.fromarray(images[index]).save(target / path, optimize=True)
                rows.append([path, label, split])
    if not per_class:
        with open(target / "manifest.csv", "w", newline="") as file:
            csv.writer(file).writerows([["path", "label", "split"], *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("target", type=Path)
    parser.add_argument("--per-class", type=int)
    main(**vars(parser.parse_args()))
