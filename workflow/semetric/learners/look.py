"""The space in which images look alike, whatever their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semetric.blocks import in_blocks
from semetric.learners.preparation import typical_rows
from semetric.learners.projection import signed_root


@dataclass(frozen=True)
class Look:
    """Descriptors side by side, histograms rooted, each scaled to the same total variance."""

    roots: list[bool]
    means: list[np.ndarray]
    spreads: list[float]
    used: list[int]  # the parts that count

    @classmethod
    def of(cls, parts: Sequence[np.ndarray], without: Sequence[int] = ()) -> "Look":
        used = [number for number in range(len(parts)) if number not in without]
        parts = [parts[number] for number in used]
        roots = [bool(part.min() >= 0) for part in parts]
        some = map(typical_rows, parts)
        values = [signed_root(p) if root else p for p, root in zip(some, roots, strict=True)]
        spreads = [float(np.sqrt(len(parts) * v.var(axis=0).sum())) or 1.0 for v in values]
        return cls(roots, [part.mean(axis=0) for part in values], spreads, used)

    def __call__(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        parts = [parts[number] for number in self.used]

        def block(rows: slice) -> np.ndarray:
            own = (part[rows] for part in parts)
            each = zip(own, self.roots, self.means, self.spreads, strict=True)
            return np.hstack([((signed_root(p) if r else p) - m) / s for p, r, m, s in each])

        return in_blocks(block, len(parts[0]), 4 * sum(part.shape[1] for part in parts))
