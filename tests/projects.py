"""Small made-up datasets, and a working folder to run the command line in."""

import csv
import os
import subprocess
import sys

import numpy as np
import yaml
from PIL import Image

COLOURS = [(200, 60, 50), (60, 170, 70), (60, 80, 200), (210, 190, 60), (150, 70, 170)]


def picture(kind, rng, side=32):
    """Noisy stripes whose colour and direction tell the kind, though not always."""
    y, x = np.mgrid[:side, :side]
    angle = 0.6 * kind + rng.normal(0, 0.25)
    stripes = np.sin((x * np.cos(angle) + y * np.sin(angle)) * 0.9 + rng.uniform(0, 6))
    colour = np.array(COLOURS[kind % len(COLOURS)]) + rng.normal(0, 45, 3)
    pixels = colour + 40 * stripes[..., None] + rng.normal(0, 12, (side, side, 3))
    return Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))


def class_folders(folder, labels, per_class=12, name="{}.png"):
    rng = np.random.default_rng(0)
    for kind, label in enumerate(labels):
        (folder / label).mkdir(parents=True)
        for number in range(per_class):
            picture(kind, rng).save(folder / label / name.format(number), "PNG")


def write_csv(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def write_lear_file(path, rows):
    lengths, values = {"hvecs": ("<u2", "<u2"), "hvecs32": ("<u4", "<u4"), "fvec": ("<u4", "<f4")}[
        path.suffix[1:]
    ]
    width = np.array([rows.shape[1]], lengths).tobytes()
    path.write_bytes(b"".join(width + row.astype(values).tobytes() for row in rows))


def lear_folder(folder, name, sizes=(90, 30), words=8):
    """LEAR's layout with all six feature files and no images."""
    rng = np.random.default_rng(0)
    folder.mkdir(parents=True)
    (folder / f"{name}_dictionary.txt").write_text("".join(f"word{n}\n" for n in range(words)))
    files = "Rgb.hvecs32 Lab.hvecs32 Hsv.hvecs32 Gist.fvec DenseSift.hvecs DenseHue.hvecs"
    profiles = {file: rng.gamma(0.4, 4, (words, 24)) for file in files.split()}
    for part, size in zip(("train", "test"), sizes, strict=True):
        labels = rng.random((size, words)) < 0.25
        (folder / f"{name}_{part}_list.txt").write_text(
            "".join(f"{part}/{n}\n" for n in range(size))
        )
        write_lear_file(folder / f"{name}_{part}_annot.hvecs", labels)
        for file, profile in profiles.items():
            write_lear_file(folder / f"{name}_{part}_{file}", rng.poisson(labels @ profile + 0.2))


class Project:
    def __init__(self, folder, config=None, **environment):
        self.folder, self.config = folder, config
        self.environment = os.environ | environment
        folder.mkdir(exist_ok=True)

    def command(self, *arguments):
        if self.config is not None:
            text = yaml.safe_dump(self.config, allow_unicode=True, sort_keys=False)
            (self.folder / "my.yaml").write_text(text, encoding="utf-8")
        return [sys.executable, "-m", *map(str, arguments)]

    def call(self, *arguments, fails=False):
        done = subprocess.run(
            self.command(*arguments),
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        done.output = done.stdout + done.stderr
        assert bool(done.returncode) == fails, done.output
        assert "Traceback" not in done.output, done.output
        return done

    def semetric(self, *arguments, fails=False):
        return self.call("semetric", *arguments, fails=fails)

    def run(self, *options, fails=False):
        return self.semetric("run", "my.yaml", *options, "--cores", "2", fails=fails)

    def table(self, name):
        with open(self.folder / "results" / "tables" / f"{name}.csv", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def stamps(self):
        root = self.folder / "results" / "artifacts"
        return {str(path.relative_to(root)): path.stat().st_mtime_ns for path in root.rglob("*.h5")}
