"""Reading a pretrained model's files, with errors that name the cause."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from semetric.errors import InputError


def read_json(folder: str, name: str) -> Any:
    """The content of one of the model's files, which is empty if there is no such file."""
    path = Path(folder, name)
    with failing_as(f"{path} cannot be read"):
        return dict(json.loads(path.read_bytes())) if path.exists() else {}


@contextmanager
def failing_as(problem: str) -> Iterator[None]:
    """Turn a library's error into an InputError that gives `problem` and the cause."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # assertions, OSError, RuntimeError and the libraries' own kinds
        cause = " ".join(str(error).split())[:300] or type(error).__name__
        raise InputError(f"{problem}: {cause}") from error
