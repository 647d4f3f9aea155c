"""DINOv2 on onnxruntime against its peers: python benchmarks/networks.py WHAT [RELEASED_CHECKOUT]

WHAT is `speed`, `accuracy`, or `commands`, which needs the checkout. Times are CPU times.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import semetric
from described import DATA, halves, taxonomy_of
from semetric.bundle import ROOT
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor

PHOTOS, BATCH, ROUNDS = 32, 16, 5
MOST_SCORED = 1_500  # training images, and as many to test


def speed() -> None:
    """From files to vectors, on one thread and without the cache. The sides take turns."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    os.environ["SEMETRIC_CACHE"], name = "off", Descriptor.named("dinov2").model
    processor, model = AutoImageProcessor.from_pretrained(name), AutoModel.from_pretrained(name)
    paths, describers = halves("grocery")[0]["path"].sample(PHOTOS, random_state=0), Describers()
    torch.set_num_threads(1)

    @torch.inference_mode()
    def loop(size: int) -> None:
        square = {"size": {"height": size, "width": size}, "do_center_crop": False}
        for start in range(0, PHOTOS, BATCH):
            pictures = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            model(**processor(pictures, return_tensors="pt", **square))

    def ours(size: int) -> None:
        describers.read([describers.settled(Descriptor.named("dinov2", {"size": size}))], paths)

    for size in (112, 224):
        seconds = np.zeros((2, 1 + ROUNDS))
        with threadpool_limits(1):
            for turn, side in np.ndindex(1 + ROUNDS, 2):
                started = time.process_time()
                (ours, loop)[side](size)
                seconds[side, turn] = time.process_time() - started
        own, plain = 1000 * seconds[:, 1:] / PHOTOS  # the first round loads the network
        ratios = plain / own
        print(
            f"{size} pixels: {median(own):.0f} ms a photo against {median(plain):.0f}, "
            f"{median(ratios):.2f} times as fast ({ratios.min():.2f} to {ratios.max():.2f})"
        )


def accuracy() -> None:
    """Of `auto` at 112 pixels, fitted and tested in each number type."""
    describers = Describers()
    for dataset in ("caltech101-animals", "imagenet20-tiny", "cifar100n"):
        tables = [
            half.sample(min(len(half), MOST_SCORED), random_state=0) for half in halves(dataset)
        ]
        for dtype in ("float32", "int8"):
            own = [Descriptor.named("dinov2", {"size": 112, "dtype": dtype})]
            train, test = ({"x": describers.read(own, t["path"]).of(own)[0]} for t in tables)
            model = semetric.fit(tables[0], embeddings=train, **taxonomy_of(dataset))
            score = model.evaluate(tables[1], embeddings=test)["accuracy"]
            print(f"{dataset}, {dtype}: {score:.2f}", flush=True)


def command(checkout: Path, cache: str, *arguments: object) -> tuple[float, bytes]:
    """Its CPU time and its output."""
    variables = os.environ | {"PYTHONPATH": str(checkout / "workflow"), "SEMETRIC_CACHE": cache}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    words = [sys.executable, "-m", "semetric", *map(str, arguments)]
    output = subprocess.run(words, env=variables, capture_output=True, check=True).stdout
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, output


def commands(released: str) -> None:
    """Each release's default model answers one photo, and then today's answers a folder twice."""
    train, test = halves("grocery")
    with tempfile.TemporaryDirectory() as folder:
        train.groupby("label").head(3).to_csv(manifest := Path(folder, "train.csv"), index=False)
        cold = []
        for checkout in (Path(released), ROOT):
            model = Path(folder, f"{len(cold)}.h5")
            command(checkout, "off", "fit", manifest, "-o", model, "--taxonomy", "flat")
            one = "predict", model, test["path"].iloc[0]
            cold.append(median(command(checkout, "off", *one)[0] for _ in range(3)))
        print(f"one photo: {cold[1]:.1f} s against {cold[0]:.1f}, {cold[0] / cold[1]:.1f}-fold")
        photos = sorted((DATA / "grocery" / "test").iterdir())[:16]
        first, second = (command(ROOT, folder, "predict", model, *photos) for _ in range(2))
        assert first[1] == second[1]
        count = first[1].count(b"\n") - 1
        print(f"{count} photos: {first[0]:.1f} s, and {second[0] / first[0]:.1%} of that again")


if __name__ == "__main__":
    {"speed": speed, "accuracy": accuracy, "commands": commands}[sys.argv[1]](*sys.argv[2:])
