"""Training all of a DINOv2's blocks on labelled pictures. Needs the extra `[deep]`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch.nn import functional

from semetric.descriptors.dinov2.losses import Loss
from semetric.descriptors.dinov2.weights import Weights, change_name, unit_length
from semetric.descriptors.dinov2.with_torch import Dinov2Torch
from semetric.splits import rng_for

State = dict[str, np.ndarray]

PICTURES_AT_ONCE = 8  # on a processor, whose cache then holds a pass
HEAD_STEPS, HEAD_BATCH, HEAD_RATE = 300, 128, 1e-3
WARM_UP = 0.1  # the share of the steps in which the rate rises
MOST_TURNED, NEIGHBOURS, KEPT_WHEN_TURNED = 300, 5, 0.93


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int = 32
    rate: float = 1e-4  # of the last block
    decay: float = 0.8  # of the rate, from a block to the one before it
    patches: float = 0.5  # the share of a picture's patches that a step sees, and of its cost
    crop: float = 0.5  # the least share of its area
    turns: bool = False  # whether pictures have no up and down
    seed: int = 0


class Adapter:
    """Each step depends on the seed and its number alone, so a run resumes from `state`."""

    def __init__(
        self,
        network: Dinov2Torch,
        loss: Loss,
        squares: np.ndarray,
        frozen: np.ndarray,
        schedule: Schedule,
    ) -> None:
        self.network, self.loss = network, loss.to(network.device)
        self.squares, self.schedule, self.done = squares, schedule, 0
        self.trained = {
            name: tensor.requires_grad_()
            for name, tensor in sorted(network.tensors.items())
            if name != "embeddings.position_embeddings"
        }
        self.original = {name: t.detach().to("cpu", copy=True) for name, t in self.trained.items()}
        self._fit_head(torch.tensor(frozen, device=network.device))
        by_rate = groupby(self.trained, self._rate)
        groups = [{"params": [self.trained[n] for n in own], "peak": r} for r, own in by_rate]
        groups.append({"params": list(loss.parameters()), "peak": HEAD_RATE / 3})
        self.optimiser = torch.optim.Adam(groups, fused=True)

    def _rate(self, name: str) -> float:
        blocks, words = self.network.architecture.blocks, name.split(".")
        depth = {"embeddings": -1, "layernorm": blocks - 1}.get(words[0])
        below = blocks - 1 - (int(words[2]) if depth is None else depth)
        return self.schedule.rate * self.schedule.decay**below

    def _fit_head(self, frozen: torch.Tensor) -> None:
        """First the loss's own map alone, whose early errors would wreck the pretrained weights."""
        optimiser = torch.optim.Adam(self.loss.parameters(), HEAD_RATE)
        rng = rng_for(self.schedule.seed, "head")
        for _ in range(HEAD_STEPS):
            rows = torch.tensor(rng.permutation(len(frozen))[:HEAD_BATCH], device=frozen.device)
            optimiser.zero_grad()
            self.loss(frozen[rows], rows).backward()
            optimiser.step()

    def steps(self) -> Iterator[int]:
        """Take the steps that are left, and pause after each."""
        while self.done < self.schedule.steps:
            self._step()
            self.done += 1
            yield self.done

    def _step(self) -> None:
        schedule, count = self.schedule, len(self.squares)
        epoch, place = divmod(self.done, batches := max(1, count // schedule.batch))
        order = rng_for(schedule.seed, f"epoch {epoch}").permutation(count)
        batch, rng = (
            order[place::batches][: schedule.batch],
            rng_for(schedule.seed, f"step {self.done}"),
        )
        draws = rng.random((len(batch), 7 + len(self.network.positions) - 1), np.float32)
        self.optimiser.zero_grad()
        at_once = PICTURES_AT_ONCE if self.network.device == "cpu" else len(batch)
        for some in (slice(n, n + at_once) for n in range(0, len(batch), at_once)):
            rows = torch.tensor(batch[some], device=self.network.device)
            vectors = self._vectors(self.squares[batch[some]], draws[some])
            (self.loss(vectors, rows) * len(rows) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(self.trained.values(), 1.0)
        progress = (self.done + 0.5) / schedule.steps
        share = min(progress / WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
        for group in self.optimiser.param_groups:
            group["lr"] = share * group["peak"]
        self.optimiser.step()

    def _vectors(self, squares: np.ndarray, draws: np.ndarray) -> torch.Tensor:
        """Of a random view of each picture, and of a random share of that view's patches."""
        network, device = self.network, self.network.device
        pixels = random_views(torch.tensor(squares, device=device), draws[:, :7], self.schedule)
        count = round(self.schedule.patches * (draws.shape[1] - 7))
        kept = np.pad(1 + draws[:, 7:].argsort(axis=1)[:, :count], ((0, 0), (1, 0)))
        with network.precision():
            tokens = network.tokens(pixels).take_along_dim(
                torch.tensor(kept[..., None]).to(device), 1
            )
            *_, last = network.blocks(tokens)
            pooled = network.pooled(last)
        return functional.normalize(pooled.float(), dim=2).flatten(1) / 2**0.5

    def changes(self) -> Weights:
        """What training has added to each weight. 16 bits hold that, though not the weight."""
        now = {name: tensor.detach().cpu() for name, tensor in self.trained.items()}
        return {change_name(name): (now[name] - self.original[name]).half().numpy() for name in now}

    def state(self) -> State:
        moments = self.optimiser.state_dict()["state"]
        tensors = {f"{n} {kind}": v for n, own in moments.items() for kind, v in own.items()}
        tensors |= self.trained | self.loss.state_dict()
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
        return arrays | {"done": np.array(self.done)}

    def resume(self, state: State) -> None:
        with torch.no_grad():
            for name, tensor in (self.trained | self.loss.state_dict()).items():
                tensor.copy_(torch.tensor(state[name]))
        moments: dict[int, dict[str, torch.Tensor]] = {}
        for number, _, kind in (name.partition(" ") for name in state if " " in name):
            moments.setdefault(int(number), {})[kind] = torch.tensor(state[f"{number} {kind}"])
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        self.done = int(state["done"])


def has_no_upright(
    network: Dinov2Torch, squares: np.ndarray, frozen: np.ndarray, labels: np.ndarray
) -> bool:
    """Whether turned pictures find their own labels about as well, as those from above do."""
    asked = np.arange(len(squares))[:: max(2, len(squares) // MOST_TURNED)]
    turned = (np.rot90(squares[row], 1 + n % 3)[None].copy() for n, row in enumerate(asked))
    others = np.delete(np.arange(len(squares)), asked)
    mean, shares = frozen.mean(axis=0), []
    known = unit_length(frozen[others] - mean)
    for vectors in frozen[asked], np.array([network.embed(own).last[0] for own in turned]):
        nearest = others[np.argsort((mean - vectors) @ known.T, axis=1)[:, :NEIGHBOURS]]
        own, theirs = labels[asked, None], labels[nearest]
        shares.append(np.mean(own == theirs if labels.ndim == 1 else own & theirs))
    return bool(shares[1] >= KEPT_WHEN_TURNED * shares[0])


def random_views(squares: torch.Tensor, draws: np.ndarray, schedule: Schedule) -> torch.Tensor:
    """A crop of each picture, mirrored or not, by seven uniform numbers. Channels come first."""
    area = schedule.crop + (1 - schedule.crop) * draws[:, :1]
    sides = np.minimum(np.sqrt(area * (4 / 3) ** ((2 * draws[:, 1:2] - 1) * [1, -1])), 1)
    centres = (1 - sides) * (2 * draws[:, 2:4] - 1)
    flips = (draws[:, 4:7] < 0.5) & [True, schedule.turns, schedule.turns]
    maps = (sides * np.where(flips[:, :2], -1, 1))[:, :, None] * np.eye(2)
    maps = np.where(flips[:, 2, None, None], maps[:, :, ::-1], maps)
    pixels = squares.permute(0, 3, 1, 2).float()
    affine = pixels.new_tensor(np.dstack([maps, centres]))
    grid = functional.affine_grid(affine, list(pixels.shape), False)
    return functional.grid_sample(pixels, grid, "bilinear", "border", False)
