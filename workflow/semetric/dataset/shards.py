"""Shards that keep their members when other images come and go."""

import hashlib
from collections.abc import Iterable

import numpy as np


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def shard_rows(ids: Iterable[str], most: int) -> dict[str, np.ndarray]:
    """Halve by the bits of each id's hash until no shard is above `most`. Names spell the bits."""
    hashes = np.fromiter(map(stable_hash, ids), np.uint64)

    def halve(name: str, rows: np.ndarray) -> dict[str, np.ndarray]:
        if len(rows) <= most:
            return {name: rows} if len(rows) else {}
        ones = hashes[rows] & np.uint64(2 ** (len(name) - 1)) > 0
        return halve(f"{name}0", rows[~ones]) | halve(f"{name}1", rows[ones])

    return halve("s", np.arange(len(hashes)))
