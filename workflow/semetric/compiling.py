"""Compiling loops with numba, cached on disk wherever there is a folder to write to."""

from collections.abc import Callable
from typing import Any

import numba


def compiled(**options: bool | str) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit` with these options."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return numba.njit(cache=True, **options)(function)
        except RuntimeError:  # a read-only install and home: each process compiles for itself
            return numba.njit(**options)(function)

    return decorate
