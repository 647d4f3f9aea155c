"""Shards that keep their members when other images come and go."""

import hashlib
from collections.abc import Iterable


def stable_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def shard_ids(ids: Iterable[str], most: int) -> dict[str, list[str]]:
    """Halve by the bits of each id's hash until no shard is above `most`. Names spell the bits."""

    def halve(name: str, members: list[tuple[int, str]]) -> dict[str, list[str]]:
        if len(members) <= most:
            return {name: [member for _, member in members]} if members else {}
        shards: dict[str, list[str]] = {}
        for bit in (0, 1):
            side = [member for member in members if member[0] >> (len(name) - 1) & 1 == bit]
            shards |= halve(f"{name}{bit}", side)
        return shards

    return halve("s", [(stable_hash(member), member) for member in ids])


def in_shard(identity: str, shard: str) -> bool:
    bits = shard[1:]
    return stable_hash(identity) % 2 ** len(bits) == int(bits[::-1] or "0", 2)
