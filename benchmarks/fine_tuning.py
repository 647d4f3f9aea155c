"""A timm ResNet-18, fine-tuned whole: python benchmarks/fine_tuning.py DATASET PICTURES...

PICTURES is how many of 224 pixels it may learn from, repeats counted, or four times as many of 112.
`python benchmarks/fine_tuning.py cost` gives this processor's CPU time for one, so that it can be
given the time that an effort takes, also where it then trains on a GPU. The search for each size's
rate, on a fifth of the training images, is not charged to it. It sees the same crops and
mirror images as an adapted DINOv2, and likewise computes in bfloat16 where the hardware has it.
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from multiprocessing import get_context

import numpy as np
import timm
import torch

from described import halves
from semetric.dataset.images.reading import read_image
from semetric.descriptors.devices import fast_dtypes
from semetric.descriptors.dinov2.adapting import Schedule, random_views
from semetric.descriptors.normalization import IMAGENET
from semetric.descriptors.pixels import square
from semetric.storage.networks import fetch_network

NETWORK = "timm/resnet18.a1_in1k"
SIZES, RATES = (112, 224), (3e-4, 1e-3, 3e-3, 1e-2)
MOST_IN_A_TRIAL = 15_000  # pictures, in the search for a rate
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

Labelled = tuple[torch.Tensor, torch.Tensor]


@cache
def scaling() -> list[torch.Tensor]:
    return [255 * torch.tensor(v, device=DEVICE).reshape(3, 1, 1) for v in vars(IMAGENET).values()]


def scaled(pixels: torch.Tensor) -> torch.Tensor:
    mean, deviation = scaling()
    return ((pixels - mean) / deviation).contiguous(memory_format=torch.channels_last)


def tuned(X: torch.Tensor, y: torch.Tensor, schedule: Schedule) -> torch.nn.Module:
    torch.manual_seed(0)
    name, rng = f"local-dir:{fetch_network(NETWORK).folder}", np.random.default_rng(0)
    model = timm.create_model(name, pretrained=True, num_classes=int(y.max()) + 1)
    model.to(DEVICE, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, schedule.rate, schedule.steps, pct_start=0.1
    )
    epochs = 1 + schedule.steps * schedule.batch // len(X)
    order = torch.cat([torch.randperm(len(X)) for _ in range(epochs)]).to(DEVICE)
    for rows in order.split(schedule.batch)[: schedule.steps]:
        views = scaled(random_views(X[rows], rng.random((len(rows), 7)), schedule))
        with torch.autocast(DEVICE, torch.bfloat16, "bfloat16" in fast_dtypes()):
            logits = model(views).float()
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(logits, y[rows], label_smoothing=0.1).backward()
        optimiser.step()
        rates.step()
    return model.eval()


@cache
def pictures_of(dataset: str, size: int, half: int) -> Labelled:
    tables = halves(dataset)
    X = np.array([square(read_image(path), size) for path in tables[half]["path"]])
    y = np.searchsorted(np.unique(tables[0]["label"]), tables[half]["label"])
    return torch.tensor(X, device=DEVICE), torch.tensor(y, device=DEVICE)


def accuracy(
    dataset: str, turns: bool, pictures: int, size: int, rate: float, on_test: bool = False
) -> float:
    X, y = pictures_of(dataset, size, 0)
    held = (torch.arange(len(y), device=DEVICE) % 5 == 2) & (not on_test)
    steps = pictures * (224 // size) ** 2 // Schedule.batch
    model = tuned(X[~held], y[~held], Schedule(steps, rate=rate, turns=turns))
    X, y = pictures_of(dataset, size, 1) if on_test else (X[held], y[held])
    with torch.inference_mode():
        answers = [model(scaled(some.permute(0, 3, 1, 2))).argmax(1) for some in X.split(128)]
    score = 100 * (torch.cat(answers) == y).float().mean().item()
    side = "test" if on_test else "validation"
    print(f"{dataset}, {pictures} pictures, {size} pixels, rate {rate}: {side} {score:.1f}")
    return score


def measure(dataset: str, budgets: list[int], turns: bool, jobs: int) -> None:
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        start = partial(pool.submit, accuracy, dataset, turns)
        trials = {
            (pictures, size): [start(min(pictures, MOST_IN_A_TRIAL), size, rate) for rate in RATES]
            for pictures, size in product(budgets, SIZES)
        }
        tests = [
            start(*setting, RATES[np.argmax([trial.result() for trial in own])], True)
            for setting, own in trials.items()
        ]
        for test in tests:
            test.result()


def cost() -> None:
    torch.set_num_threads(1)
    count, seconds = Schedule.batch, []
    X, y = torch.randint(256, (count, 224, 224, 3), dtype=torch.uint8), torch.arange(count)
    for steps in (1, 1, 4):
        started = time.process_time()
        tuned(X, y, Schedule(steps))
        seconds.append(time.process_time() - started)
    print(f"{(seconds[2] - seconds[1]) / 3 / count:.3f} s for a picture of 224 pixels")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("pictures", nargs="*", type=int)
    parser.add_argument("--turns", action="store_true", help="the pictures have no up and down")
    parser.add_argument("--jobs", type=int, default=1)
    given = parser.parse_args()
    if given.dataset == "cost":
        cost()
    else:
        measure(given.dataset, given.pictures, given.turns, given.jobs)
