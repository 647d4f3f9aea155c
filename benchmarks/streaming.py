"""Peak memory of `predict` as rows grow, and of one huge picture: python benchmarks/streaming.py

The vectors and the picture are synthetic.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import semetric

CLASSES, PER_CLASS, WIDTH, ROWS = 1_000, 5, 384, (10_000, 100_000)
HUGE = 18_000, 13_833
# A child's own rusage would start from its parent's peak.
MEASURED = """
import atexit, sys, time
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
say = lambda: print(f"{peak():.0f} MB, {time.process_time():.0f} s of CPU", file=sys.stderr)
atexit.register(say)
"""
PREDICT = "from semetric.cli import main; main()"
READ = "from semetric.dataset.images.reading import read_image; read_image(sys.argv[1])"


def measure(what: str, code: str, *arguments: object) -> None:
    command = [sys.executable, "-c", MEASURED + code, *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    print(f"{what}: {done.stderr.decode().splitlines()[-1]}", flush=True)


rng = np.random.default_rng(0)
centres = rng.standard_normal((CLASSES, WIDTH), np.float32)


def draw(y: np.ndarray) -> np.ndarray:
    return centres[y] + 2 * rng.standard_normal((len(y), WIDTH), np.float32)


with tempfile.TemporaryDirectory() as name:
    model, vectors, picture = (Path(name, file) for file in ("m.h5", "x.npy", "x.png"))
    y = np.arange(CLASSES * PER_CLASS) % CLASSES
    table = pd.DataFrame({"id": np.arange(len(y)).astype(str), "label": [f"c{n}" for n in y]})
    semetric.fit(table, embeddings={"x": draw(y)}, taxonomy="flat").save(model)
    for rows in ROWS:
        np.save(vectors, draw(rng.integers(CLASSES, size=rows)))
        vectors.with_suffix(".ids.txt").write_text("".join(f"new/{n}.jpg\n" for n in range(rows)))
        for form in ("csv", "json"):
            options = "--embeddings", vectors, "--format", form
            measure(f"{rows} rows as {form}", PREDICT, "predict", model, *options)
    Image.new("RGBA", HUGE, (200, 0, 0, 128)).save(picture, compress_level=1)
    measure(f"{HUGE[0] * HUGE[1] / 1e6:.0f} megapixels of RGBA", READ, picture)
