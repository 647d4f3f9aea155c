"""What a network is adapted by. Each loss takes a batch's vectors, and the numbers of its rows."""

import numpy as np
import torch
from torch.nn import functional

SMOOTHING = 0.1
DIMENSIONS = 256  # of the space in which neighbours are compared
SHARPNESS = 12.0  # what a cosine of 1 adds to a neighbour's logit
KEPT_SHARE = 0.5  # of a row's remembered vector, when the network sees that row again


class Loss(torch.nn.Module):
    """A linear map of vectors that are standardised as the frozen ones would be."""

    def __init__(self, frozen: np.ndarray, labels: np.ndarray, start: np.ndarray) -> None:
        super().__init__()
        spread = np.sqrt(frozen.var(axis=0).mean()) + 1e-12
        self.register_buffer("mean", torch.tensor(frozen.mean(axis=0)), persistent=False)
        self.register_buffer("labels", torch.tensor(labels), persistent=False)
        self.gain = float(1 / spread)
        self.matrix = torch.nn.Parameter(torch.tensor(start, dtype=torch.float32))

    def mapped(self, vectors: torch.Tensor) -> torch.Tensor:
        return (vectors - self.mean) * self.gain @ self.matrix


class CrossEntropy(Loss):
    """Of a softmax over the classes or, where `labels` is a mask, of each keyword's own sigmoid."""

    def __init__(self, frozen: np.ndarray, labels: np.ndarray) -> None:
        shares = labels.mean(axis=0) if labels.ndim > 1 else np.bincount(labels) / len(labels)
        super().__init__(frozen, labels, np.zeros((frozen.shape[1], len(shares))))
        self.bias = torch.nn.Parameter(torch.tensor(shares, dtype=torch.float32).logit(1e-4))

    def forward(self, vectors: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        logits, labels = self.mapped(vectors) + self.bias, self.labels[rows]
        if labels.ndim == 1:
            return functional.cross_entropy(logits, labels, label_smoothing=SMOOTHING)
        each = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="sum")
        return each / len(rows)


class SemanticNca(Loss):
    """The first paper's objective, with `weights` between classes in the place of its s(i, j).

    The neighbours are all training images, as the network last saw them (Wu, Efros and Yu, 2018).
    """

    def __init__(self, frozen: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        axes = np.linalg.eigh(np.cov(frozen.T))[1][:, -DIMENSIONS:]
        super().__init__(frozen, labels, axes)
        offsets = torch.tensor(np.log(np.maximum(weights, 1e-30)), dtype=torch.float32)
        self.register_buffer("offsets", offsets, persistent=False)
        self.register_buffer("memory", self.placed(torch.tensor(frozen)).detach())

    def placed(self, vectors: torch.Tensor) -> torch.Tensor:
        return functional.normalize(self.mapped(vectors))

    def forward(self, vectors: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        places, own = self.placed(vectors), self.labels[rows, None]
        logits = SHARPNESS * places @ self.memory.clone().T + self.offsets[own, self.labels]
        others = rows[:, None] != torch.arange(len(self.labels), device=rows.device)
        classmates = others & (own == self.labels)
        totals = [logits.masked_fill(~mask, -1e4).logsumexp(1) for mask in (others, classmates)]
        self.memory[rows] = functional.normalize(
            places.detach().lerp(self.memory[rows], KEPT_SHARE)
        )
        # An image that is alone in its class has no term of its own.
        return ((totals[0] - totals[1]) * classmates.any(dim=1)).mean()
