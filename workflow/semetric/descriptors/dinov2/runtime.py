"""DINOv2-small on onnxruntime. `scripts/make_graphs.py` makes the graphs, without weights."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from semetric.descriptors.dinov2.weights import (
    PROJECTION,
    SMALL,
    Weights,
    embedded,
    patch_side,
    pooling,
    positions,
)
from semetric.descriptors.embedded import Embedded
from semetric.descriptors.normalization import Normalization

DTYPES = ("int8", "float32")
# Two products of such a weight and a byte add up within 16 bits, which is all that a processor
# without VNNI has for them. So the sums are exact on every machine.
LARGEST_WEIGHT = 63

Layers = Iterator[tuple[str, np.ndarray]]


def graph_file(dtype: str) -> Path:
    return Path(__file__).with_name("graphs") / f"small-{dtype}.onnx"


def is_rounded(layer: str, dtype: str) -> bool:
    """The first block stays in float32: in 8 bits it errs more than the other eleven together."""
    return dtype == "int8" and not layer.startswith("0.")


class Dinov2Runtime:
    """Runs one picture at a time, on the calling thread. Several threads may share it.

    8-bit products are scaled by their input's range, so in a batch one picture would move another.
    """

    device = "cpu"

    def __init__(
        self,
        weights: Weights,
        normalization: Normalization,
        size: int,
        dtype: str,
    ) -> None:
        import onnxruntime

        self.dtype = dtype
        self.patch, self.offsets = patch_side(weights), positions(weights, size)
        mean, deviation = (255 * np.asarray(v, np.float32) for v in vars(normalization).values())
        kernel = weights[f"{PROJECTION}.weight"].transpose(2, 3, 1, 0) / deviation[..., None]
        self.kernel, self.mean = kernel.reshape(-1, SMALL.width), mean
        self.offsets[0] += weights["embeddings.cls_token"][0, 0]
        self.offsets[1:] += weights[f"{PROJECTION}.bias"]
        self.pooling = pooling(size // self.patch)

        supplied = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(np.ascontiguousarray(values))
            for name, values in layers(weights, dtype)
        }
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.add_external_initializers(list(supplied), list(supplied.values()))
        graph = graph_file(dtype).read_bytes()
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def embed(self, squares: np.ndarray) -> Embedded:
        return embedded(np.array([self._pooled(square) for square in squares]))

    def _pooled(self, square: np.ndarray) -> np.ndarray:
        patch, side = self.patch, len(square) // self.patch
        pixels = square[: side * patch, : side * patch] - self.mean
        patches = pixels.reshape(side, patch, side, -1).swapaxes(1, 2).reshape(side**2, -1)
        tokens = self.offsets.copy()
        tokens[1:] += patches @ self.kernel
        return self.session.run(None, {"tokens": tokens[None], "pooling": self.pooling})[0]


def layers(weights: Weights, dtype: str) -> Layers:
    """The graph's weights by name. A block's two scales go into the layers before them."""

    def both(name: str) -> tuple[np.ndarray, np.ndarray]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def norm(name: str, stored: str) -> Layers:
        return zip((name, f"{name}.bias"), both(stored), strict=True)

    def linear(
        name: str, matrix: np.ndarray, bias: np.ndarray, gain: np.ndarray | int = 1
    ) -> Layers:
        yield f"{name}.bias", bias * gain
        if not is_rounded(name, dtype):
            yield name, matrix.T * gain
        else:
            step = np.maximum(np.abs(matrix).max(axis=1), 1e-20) / LARGEST_WEIGHT
            yield name, np.rint(matrix / step[:, None]).astype(np.int8).T
            yield f"{name}.scale", step * gain

    yield from norm("norm", "layernorm")
    for n in range(SMALL.blocks):
        block = f"encoder.layer.{n}"
        first, second = (weights[f"{block}.layer_scale{k}.lambda1"] for k in (1, 2))
        heads = (both(f"{block}.attention.attention.{name}") for name in ("query", "key", "value"))
        yield from norm(f"{n}.norm1", f"{block}.norm1")
        yield from linear(f"{n}.qkv", *map(np.concatenate, zip(*heads, strict=True)))
        yield from linear(f"{n}.out", *both(f"{block}.attention.output.dense"), first)
        yield from norm(f"{n}.norm2", f"{block}.norm2")
        yield from linear(f"{n}.fc1", *both(f"{block}.mlp.fc1"))
        yield from linear(f"{n}.fc2", *both(f"{block}.mlp.fc2"), second)
