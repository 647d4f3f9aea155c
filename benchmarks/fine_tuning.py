"""A timm ResNet-18, fine-tuned whole: python benchmarks/fine_tuning.py DATASET PICTURES...

PICTURES is how many it may learn from, repeats counted. `python benchmarks/fine_tuning.py cost`
gives this processor's CPU time for one, so that it can be given the time that an effort takes,
also where it then trains on a GPU. The search for its rate, on a fifth of the training images,
is not charged to it.
"""

import sys
import time

import numpy as np
import timm
import torch
from torchvision.transforms import v2

from described import halves
from semetric.dataset.images.reading import read_image
from semetric.descriptors.pixels import square
from semetric.storage.networks import fetch_network

NETWORK, BATCH = "timm/resnet18.a1_in1k", 32
SIZES, RATES = (112, 224), (3e-4, 1e-3, 3e-3, 1e-2)
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
SCALED = v2.Compose(
    [
        v2.ToDtype(torch.float32, True),
        v2.Normalize(timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD),
    ]
)


def tuned(
    X: torch.Tensor, y: torch.Tensor, size: int, rate: float, pictures: int
) -> torch.nn.Module:
    """`pictures` are of 224 pixels, and smaller ones buy more steps."""
    torch.manual_seed(0)
    name, steps = (
        f"local-dir:{fetch_network(NETWORK).folder}",
        int(pictures * (224 / size) ** 2) // BATCH,
    )
    model = timm.create_model(name, pretrained=True, num_classes=int(y.max()) + 1).to(DEVICE)
    optimiser = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    view = v2.Compose([v2.RandomResizedCrop(size, (0.5, 1)), v2.RandomHorizontalFlip()])
    for _ in range(steps):
        rows = torch.randperm(len(X))[:BATCH]
        views = torch.cat([view(some) for some in X[rows].split(4)])
        loss = torch.nn.functional.cross_entropy(model(SCALED(views)), y[rows], label_smoothing=0.1)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return model.eval()


@torch.inference_mode()
def accuracy(model: torch.nn.Module, X: torch.Tensor, y: torch.Tensor, size: int) -> float:
    answers = [model(SCALED(v2.functional.resize(some, size))).argmax(1) for some in X.split(128)]
    return 100 * (torch.cat(answers) == y).float().mean().item()


def tensors(paths: list[str], y: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    X = torch.tensor(np.array([square(read_image(path), 224) for path in paths]))
    return X.permute(0, 3, 1, 2).to(DEVICE), torch.tensor(y).to(DEVICE)


def measure(dataset: str, budgets: list[int]) -> None:
    tables = halves(dataset)
    classes = np.unique(tables[0]["label"])
    (X, y), test = (tensors(t["path"], np.searchsorted(classes, t["label"])) for t in tables)
    held = torch.arange(len(y)) % 5 == 2
    for pictures in budgets:
        trials = {
            (size, rate): accuracy(
                tuned(X[~held], y[~held], size, rate, pictures), X[held], y[held], size
            )
            for size in SIZES
            for rate in RATES
        }
        size, rate = max(trials, key=trials.__getitem__)
        score = accuracy(tuned(X, y, size, rate, pictures), *test, size)
        print(
            f"{dataset}, {pictures} pictures: {score:.1f} at {size} pixels, rate {rate}", flush=True
        )


def cost() -> None:
    torch.set_num_threads(1)
    X, y, seconds = torch.zeros(BATCH, 3, 224, 224, dtype=torch.uint8), torch.arange(BATCH), []
    for steps in (2, 2, 6):
        started = time.process_time()
        tuned(X, y, 224, 1e-3, steps * BATCH)
        seconds.append(time.process_time() - started)
    print(f"{(seconds[2] - seconds[1]) / 4 / BATCH:.3f} s for a picture of 224 pixels")


if __name__ == "__main__":
    cost() if sys.argv[1] == "cost" else measure(sys.argv[1], list(map(int, sys.argv[2:])))
