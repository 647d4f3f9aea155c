"""dinov2 in 16 bits against float32, on grocery: python benchmarks/networks.py speed|accuracy"""

import sys
import time
from functools import partial
from statistics import median

import numpy as np
import pandas as pd
import torch
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from transformers import AutoImageProcessor, AutoModel

import semetric
from described import DATA
from semetric.describing.describing import Describers
from semetric.descriptors.describer import NETWORK_BATCH, Descriptor
from semetric.tasks.model import Model

PHOTOS, ROUNDS, SMALL_SIZE = 32, 5, 112

table = pd.read_csv(DATA / "grocery" / "manifest.csv")
table["path"] = [str(DATA / "grocery" / path) for path in table["path"]]
describers = Describers()


def describe(paths: list[str], **settings: object) -> np.ndarray:
    descriptor = describers.settled(Descriptor.named("dinov2", settings))
    return describers.read([descriptor], paths).of([descriptor])[0]


def speed() -> None:
    """From files to vectors at 224 pixels, in CPU time on one thread. The sides take turns."""
    name = Descriptor.named("dinov2").model
    processor, model = AutoImageProcessor.from_pretrained(name), AutoModel.from_pretrained(name)

    @torch.inference_mode()
    def loop(paths: list[str], batch: int) -> list[torch.Tensor]:
        parts = (paths[start : start + batch] for start in range(0, len(paths), batch))
        pictures = ([Image.open(path).convert("RGB") for path in part] for part in parts)
        return [model(**processor(part, return_tensors="pt")).pooler_output for part in pictures]

    sides = {
        "semetric": describe,
        "loop, one at a time": lambda paths: loop(paths, 1),
        f"loop, {NETWORK_BATCH} at a time": lambda paths: loop(paths, NETWORK_BATCH),
    }
    paths, seconds = table["path"].sample(PHOTOS, random_state=0).tolist(), {s: [] for s in sides}
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for run in sides.values():
            run(paths[:NETWORK_BATCH])
        for _ in range(ROUNDS):
            for side, run in sides.items():
                start = time.process_time()
                run(paths)
                seconds[side].append(time.process_time() - start)
    for side, own in seconds.items():
        ratios = np.divide(own, seconds["semetric"])
        print(
            f"{side}: {1000 * median(own) / PHOTOS:.0f} ms a photo, {median(ratios):.2f} times "
            f"semetric's ({ratios.min():.2f} to {ratios.max():.2f})"
        )
    cosines = (describe(paths) * describe(paths, dtype="float32")).sum(axis=1)
    print(f"least cosine with float32: {cosines.min():.5f}")


def accuracy() -> None:
    """The probe has no settings that rounding could tip, while `auto` chooses its own."""
    paths, test = table["path"].tolist(), (table["split"] == "test").to_numpy()
    vectors = {d: describe(paths, size=SMALL_SIZE, dtype=d) for d in ("float32", "auto")}
    truth, tree = table["label"][test].to_numpy(), DATA / "grocery" / "taxonomy.csv"

    def probe(X: np.ndarray) -> np.ndarray:
        model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        return model.fit(X[~test], table["label"][~test]).predict(X[test])

    def auto(X: np.ndarray) -> Model:
        return semetric.fit(table, embeddings={"x": X}, taxonomy=tree)

    def answers(model: Model, X: np.ndarray) -> np.ndarray:
        return np.array([answer.label for answer in model.predict(embeddings={"x": X[test]})])

    methods = {
        "probe": probe,
        "auto, fitted in float32": partial(answers, auto(vectors["float32"])),
        "auto, fitted and tuned anew": lambda X: answers(auto(X), X),
    }
    for name, method in methods.items():
        full, half = map(method, vectors.values())
        print(
            f"{name}: {np.mean(full == truth):.2%} in float32, {np.mean(half == truth):.2%} in 16 "
            f"bits. {np.sum(full != half)} of {len(truth)} answers differ",
            flush=True,
        )


print(f"auto is {describers.settled(Descriptor.named('dinov2')).dtype} here")
{"speed": speed, "accuracy": accuracy}[sys.argv[1]]()
