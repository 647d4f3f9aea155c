"""Errors that users can fix and warnings that they should read, shown without a traceback."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

ERROR_MARK = "semetric error: "


class InputError(ValueError):
    """A file, label or setting is wrong. The message names it."""


class InputWarning(UserWarning):
    """Something about the input that does not stop the work, but that its owner should know."""


def warn(*notices: str) -> None:
    for notice in notices:
        warnings.warn(notice, InputWarning, stacklevel=3)


def show_warnings(show: Callable[[str], object]) -> None:
    """For a program of ours: hand every InputWarning's text to `show`, with no source line."""
    usual = warnings.showwarning

    def route(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, InputWarning):
            show(str(message))
        else:
            usual(message, category, *where, **more)

    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = route


def listed(heading: str, items: Sequence[str], most: int | None = None) -> str:
    """A heading over indented items, cut after `most` of them."""
    lines = [heading, *(f"  {item}" for item in items[:most])]
    if most is not None and len(items) > most:
        lines.append(f"  and {len(items) - most} more")
    return "\n".join(lines)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def named(names: Sequence[str], most: int = 12) -> str:
    """Quoted names for use inside a sentence."""
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(repr(str(name)) for name in names[:most]) + rest
