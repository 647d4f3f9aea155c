"""How many planted copies `duplicates` finds, and how fast: python benchmarks/copies.py [PART]

The parts are `planted`, among the Caltech animals, and `many`, among 100,000 made-up vectors.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance

import semetric
from described import DATA

KINDS = ("resized", "recompressed", "cropped", "brightened", "all four")
COPIES, ROWS, WIDTH, SEED = 200, 100_000, 768, 0


def plant(original: str, kind: str, target: Path, rng: np.random.Generator) -> None:
    picture = Image.open(original).convert("RGB")
    if kind in ("cropped", "all four"):  # by up to a tenth on every side
        left, top, right, bottom = rng.uniform(0, 0.1, 4) * np.tile(picture.size, 2)
        picture = picture.crop((left, top, picture.width - right, picture.height - bottom))
    if kind in ("resized", "all four"):
        scale = rng.uniform(0.4, 0.9)
        picture = picture.resize([round(side * scale) for side in picture.size])
    if kind in ("brightened", "all four"):
        picture = ImageEnhance.Brightness(picture).enhance(rng.uniform(1.1, 1.4))
    quality = int(rng.integers(20, 60)) if kind in ("recompressed", "all four") else 90
    picture.save(target, quality=quality)


def score(title: str, table: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    """Returns the sets that remain once the planted copies are taken out."""
    sets = dict(zip(table["path"], table["set"], strict=True))
    found = np.array([sets.get(original, -1) == sets.get(copy, -2) for original, copy in pairs])
    rest = table[~table["path"].isin([copy for _, copy in pairs])]
    rest = rest[rest["set"].duplicated(keep=False)]
    print(f"{title}: {found.sum()} of {len(pairs)} found, and {rest['set'].nunique()} other sets")
    print("  " + ", ".join(f"{kind} {found[n::5].mean():.1%}" for n, kind in enumerate(KINDS)))
    return rest


def planted() -> None:
    rng, animals = np.random.default_rng(SEED), DATA / "caltech101-animals"
    originals = rng.permutation(sorted(map(str, animals.glob("*/*"))))[:COPIES].tolist()
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(original, f"{folder}/{n}.jpg") for n, original in enumerate(originals)]
        for n, (original, copy) in enumerate(pairs):
            plant(original, KINDS[n % len(KINDS)], Path(copy), rng)
        others = score("From the images", semetric.duplicates([animals, folder]), pairs)
        vectors = semetric.describe([animals, folder], size=112)
    print(others.to_csv(index=False))
    ids = {name: f"gone{name}" for name in vectors.index}
    gone = pd.DataFrame({"id": list(ids.values())})
    table = semetric.duplicates(gone, embeddings={"dinov2": vectors.to_numpy()})
    table["path"] = table["path"].map({new: old for old, new in ids.items()})
    score("From their vectors alone", table, pairs)


def many() -> None:
    """A hundred classes, whose spread falls with the dimension as a network's does."""
    rng, spreads = np.random.default_rng(SEED), np.arange(1, WIDTH + 1, dtype=np.float32) ** -0.5
    X = rng.standard_normal((ROWS, WIDTH), np.float32)
    X += rng.standard_normal((100, WIDTH), np.float32)[rng.integers(100, size=ROWS)]
    X[-COPIES:] = X[:COPIES] + 0.3 * rng.standard_normal((COPIES, WIDTH), np.float32)
    ids = np.char.zfill(np.arange(ROWS).astype(str), 6)
    X *= spreads
    started, clock = time.process_time(), time.perf_counter()
    table = semetric.duplicates(pd.DataFrame({"id": ids}), embeddings={"x": X})
    seconds, clock = time.process_time() - started, time.perf_counter() - clock
    sets = set(table.groupby("set")["path"].agg(frozenset))
    found = len(sets & set(map(frozenset, zip(ids[:COPIES], ids[-COPIES:], strict=True))))
    print(f"{ROWS:,} vectors of {WIDTH} values: {seconds:.0f} s of CPU time, in {clock:.0f} s")
    print(f"  {found} of {COPIES} copies found, and {len(sets) - found} other sets")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("planted", "many"):
        {"planted": planted, "many": many}[part]()
