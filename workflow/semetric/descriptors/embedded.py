"""All that one pass of a network gives."""

from typing import NamedTuple

import numpy as np


class Embedded(NamedTuple):
    """Each vector has unit length. Only a DINOv2 gives several blocks, and a centre."""

    blocks: np.ndarray  # pictures × blocks × values
    centre: np.ndarray  # pictures × values: the last block's patches, the middle ones above all

    @property
    def last(self) -> np.ndarray:
        return self.blocks[:, -1]
