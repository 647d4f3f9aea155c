"""The error that users can fix, which is shown without a traceback."""

from collections.abc import Sequence

ERROR_MARK = "semetric error: "


class InputError(ValueError):
    """A file, label or setting is wrong. The message names it."""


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
