"""A timm ResNet-18, fine-tuned whole: python benchmarks/fine_tuning.py DATASET MINUTES...

It trains on the processor for each of these CPU times, such as those of two efforts. It sees the
same crops and mirror images as an adapted DINOv2, and likewise computes in bfloat16 where the
hardware has it. Its rate is chosen on a fifth of the training images, in shorter trials,
which are not charged to it.
"""

import argparse
import time
from collections.abc import Iterator
from functools import cache

import numpy as np
import timm
import torch

from described import halves
from semetric.dataset.images.reading import read_image
from semetric.descriptors.dinov2.adapting import WARM_UP, Schedule, random_views
from semetric.descriptors.normalization import IMAGENET
from semetric.descriptors.pixels import square
from semetric.storage.networks import fetch_network

NETWORK, RATES, TRIAL_MINUTES = "timm/resnet18.a1_in1k", (1e-3, 3e-3, 1e-2), 2
MEAN, DEVIATION = (255 * torch.tensor(own).reshape(3, 1, 1) for own in vars(IMAGENET).values())
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def logits(model: torch.nn.Module, pixels: torch.Tensor) -> torch.Tensor:
    scaled = ((pixels - MEAN) / DEVIATION).contiguous(memory_format=torch.channels_last)
    with torch.autocast("cpu", torch.bfloat16, HAS_BFLOAT16):
        return model(scaled).float()


def batches(count: int) -> Iterator[torch.Tensor]:
    while True:
        yield from torch.randperm(count).split(Schedule.batch)[: count // Schedule.batch]


def tuned(X: torch.Tensor, y: torch.Tensor, minutes: float, rate: float) -> torch.nn.Module:
    torch.manual_seed(0)
    name, rng = f"local-dir:{fetch_network(NETWORK).folder}", np.random.default_rng(0)
    model = timm.create_model(name, pretrained=True, num_classes=int(y.max()) + 1)
    model.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    started, schedule = time.process_time(), Schedule(0, turns=given.turns)
    for step, rows in enumerate(batches(len(X))):
        if (progress := (time.process_time() - started) / (60 * minutes)) >= 1:
            print(f"{step * len(rows) / len(X):.1f} epochs", end=", ")
            return model.eval()
        share = min(progress / WARM_UP, (1 + np.cos(np.pi * progress)) / 2)
        optimiser.param_groups[0]["lr"] = float(rate * share)
        outputs = logits(model, random_views(X[rows], rng.random((len(rows), 7)), schedule))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(outputs, y[rows], label_smoothing=0.1).backward()
        optimiser.step()


@cache
def pictures_of(half: int) -> tuple[torch.Tensor, torch.Tensor]:
    tables = halves(given.dataset)
    X = np.array([square(read_image(path), given.size) for path in tables[half]["path"]])
    y = np.searchsorted(np.unique(tables[0]["label"]), tables[half]["label"])
    return torch.tensor(X), torch.tensor(y)


def accuracy(minutes: float, rate: float, on_test: bool = False) -> float:
    X, y = pictures_of(0)
    held = (torch.arange(len(y)) % 5 == 2) & (not on_test)
    model = tuned(X[~held], y[~held], minutes, rate)
    X, y = pictures_of(1) if on_test else (X[held], y[held])
    with torch.inference_mode():
        answers = [logits(model, some.permute(0, 3, 1, 2)).argmax(1) for some in X.split(32)]
    score = 100 * (torch.cat(answers) == y).float().mean().item()
    print(f"{minutes} minutes, rate {rate}: {'test' if on_test else 'validation'} {score:.1f}")
    return score


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("minutes", nargs="+", type=float)
    parser.add_argument("--size", type=int, default=112)
    parser.add_argument("--turns", action="store_true", help="the pictures have no up and down")
    given = parser.parse_args()
    torch.set_num_threads(1)
    best = max(RATES, key=lambda rate: accuracy(TRIAL_MINUTES, rate))
    for minutes in given.minutes:
        accuracy(minutes, best, on_test=True)
