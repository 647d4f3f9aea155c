"""The classes' names, as an image-text model reads them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semetric.registry import load
from semetric.storage.networks import reads_text


@dataclass(frozen=True)
class LabelText:
    feature: str  # the descriptor whose space the vectors are in; empty if it reads no text
    prompts: list[str]  # one for each class
    vectors: np.ndarray

    def __bool__(self) -> bool:
        return bool(self.feature)

    @classmethod
    def of(
        cls, feature: str, folder: str, prompts: Sequence[str], known: "LabelText | None" = None
    ) -> "LabelText":
        """Prompts that are `known` are not encoded again."""
        if not reads_text(folder):
            return cls("", [], np.empty((0, 0), np.float32))
        vectors = dict(zip(known.prompts, known.vectors, strict=True)) if known else {}
        if new := [prompt for prompt in prompts if prompt not in vectors]:
            vectors |= zip(new, load("descriptors.text:encode_texts")(folder, new), strict=True)
        return cls(feature, list(prompts), np.array([vectors[prompt] for prompt in prompts]))
