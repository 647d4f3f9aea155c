"""DINOv2 on PyTorch, for a GPU and for adapting. Needs the extra `[deep]`."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn import functional

from semetric.descriptors.devices import best_device, usable_dtype
from semetric.descriptors.dinov2.weights import (
    PROJECTION,
    Architecture,
    Weights,
    embedded,
    patch_side,
    pooling,
    positions,
)
from semetric.descriptors.embedded import Embedded
from semetric.descriptors.normalization import Normalization


class Dinov2Torch:
    """Its `tensors` keep the checkpoint's names."""

    def __init__(
        self,
        architecture: Architecture,
        weights: Weights,
        normalization: Normalization,
        size: int,
        dtype: str,
    ) -> None:
        self.architecture, self.size, self.patch = architecture, size, patch_side(weights)
        self.device, self.dtype = best_device(), usable_dtype(dtype)
        self.tensors = {name: self._tensor(values) for name, values in weights.items()}
        self.positions = self._tensor(positions(weights, size))
        self.centre = self._tensor(pooling(size // self.patch)[2, :, None])
        self.mean, self.deviation = (
            255 * self._tensor(values).reshape(-1, 1, 1) for values in vars(normalization).values()
        )

    def _tensor(self, values: object) -> torch.Tensor:
        return torch.tensor(np.asarray(values), dtype=torch.float32, device=self.device)

    def embed(self, squares: np.ndarray) -> Embedded:
        with torch.inference_mode(), self.precision():
            pixels = torch.from_numpy(squares).to(self.device).permute(0, 3, 1, 2)
            pooled = [self._with_centre(x) for x in self.blocks(self.tokens(pixels))]
        return embedded(torch.stack(pooled, dim=1).float().cpu().numpy())

    def precision(self) -> torch.autocast:
        is_half = self.dtype != "float32"
        kind = getattr(torch, self.dtype) if is_half else None
        return torch.autocast(torch.device(self.device).type, kind, is_half)

    def tokens(self, pixels: torch.Tensor) -> torch.Tensor:
        """From pictures × channels × height × width, with values from 0 to 255."""
        scaled = (pixels - self.mean) / self.deviation
        patches = functional.conv2d(scaled, *self._layer(PROJECTION), stride=self.patch)
        first = self.tensors["embeddings.cls_token"].expand(len(pixels), -1, -1)
        return torch.cat([first, patches.flatten(2).mT], dim=1) + self.positions

    def blocks(self, x: torch.Tensor) -> Iterator[torch.Tensor]:
        """The tokens after each block."""
        for block in (f"encoder.layer.{number}" for number in range(self.architecture.blocks)):
            normed = self._norm(x, f"{block}.norm1")
            heads = (
                self._linear(normed, f"{block}.attention.attention.{name}")
                .unflatten(2, (self.architecture.heads, -1))
                .transpose(1, 2)
                for name in ("query", "key", "value")
            )
            attended = self._attention(*heads).transpose(1, 2).flatten(2)
            change = self._linear(attended, f"{block}.attention.output.dense")
            x = x + change * self.tensors[f"{block}.layer_scale1.lambda1"]
            hidden = self._linear(self._norm(x, f"{block}.norm2"), f"{block}.mlp.fc1")
            change = self._linear(functional.gelu(hidden), f"{block}.mlp.fc2")
            x = x + change * self.tensors[f"{block}.layer_scale2.lambda1"]
            yield x

    def pooled(self, x: torch.Tensor) -> torch.Tensor:
        """Pictures × (class token, mean patch) × width."""
        normed = self._norm(x, "layernorm")
        return torch.stack([normed[:, 0], normed[:, 1:].mean(dim=1)], dim=1)

    def _with_centre(self, x: torch.Tensor) -> torch.Tensor:
        centre = (self._norm(x, "layernorm") * self.centre).sum(dim=1, keepdim=True)
        return torch.cat([self.pooled(x), centre], dim=1)

    def _attention(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor
    ) -> torch.Tensor:
        if self.device != "cpu":
            return functional.scaled_dot_product_attention(query, key, value)
        # On a processor, plain products train faster than PyTorch's own kernel.
        return (query * query.shape[-1] ** -0.5 @ key.mT).softmax(dim=-1) @ value

    def _layer(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def _linear(self, x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.linear(x, *self._layer(name))

    def _norm(self, x: torch.Tensor, name: str) -> torch.Tensor:
        return functional.layer_norm(x, x.shape[-1:], *self._layer(name), self.architecture.epsilon)
