"""Row blocks: how large work stays within memory, and how it spreads over threads."""

import logging
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK_BYTES = 64 * 2**20
SECONDS_BETWEEN_REPORTS = 10

progress_log = logging.getLogger("semetric.progress")


def row_blocks(rows: int, row_bytes: int, budget: int = BLOCK_BYTES) -> list[slice]:
    """Slices that cover `rows`, each within `budget` bytes."""
    step = max(1, budget // max(1, row_bytes))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def in_blocks(
    work: Callable[[slice], np.ndarray], rows: int, row_bytes: int, budget: int = BLOCK_BYTES
) -> np.ndarray:
    """The rows that `work` gives for each block, in one array and never in memory twice."""
    blocks = row_blocks(rows, row_bytes, budget)
    if len(blocks) <= 1:
        return work(slice(0, rows))
    for block, part in zip(blocks, in_threads(work, blocks), strict=True):
        if not block.start:
            whole = np.empty((rows, *part.shape[1:]), part.dtype)
        whole[block] = part
    return whole


_threads: ContextVar[int] = ContextVar("threads", default=0)


@cache
def _blas(with_scipy: bool) -> ThreadpoolController:
    """Looked up again once scipy, which brings a BLAS of its own, is loaded."""
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def own_threads() -> Iterator[int]:
    """Take over BLAS's threads for `in_threads`, so that one limit governs both.

    Hold this across a whole loop: after a call on several threads, BLAS spins on them for a while.
    """
    blas = _blas("scipy.linalg" in sys.modules)
    threads = _threads.get() or min((pool["num_threads"] for pool in blas.info()), default=1)
    token = _threads.set(threads)
    try:
        with blas.limit(limits=1):
            yield threads
    finally:
        _threads.reset(token)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Map `work` over `items`, in order.

    Every item is computed the same way on any number of cores, so results do not depend on it.
    """
    with own_threads() as threads:
        if min(threads, len(items)) <= 1:
            yield from map(work, items)
            return
        with ThreadPoolExecutor(threads) as pool:
            pending: deque[Future[Result]] = deque()
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()


bars_shown: ContextVar[bool] = ContextVar("bars_shown", default=False)


def with_progress(items: Iterable[Item], total: int | None, what: str) -> Iterator[Item]:
    """Pass items through under a bar or, for logs that cannot show one, a line now and then."""
    if bars_shown.get():
        from tqdm import tqdm

        pause = 0.2 if sys.stderr.isatty() else SECONDS_BETWEEN_REPORTS
        # Images always get a bar, and inner loops only once they take a while.
        delay = 0 if what.endswith("images") else 2
        yield from tqdm(items, what, total, leave=not delay, mininterval=pause, delay=delay)
        return
    reported = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
            progress_log.info("%s: %d of %s", what, done, total)
            reported = time.monotonic()
        yield item
