"""The entries that a dataclass is stored as."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from semetric.storage.hdf5 import Content
from semetric.storage.records import STORED_AS

Part = TypeVar("Part")

_FIELD_OF = {stored: field for field, stored in STORED_AS.items()}


@dataclass(frozen=True)
class Entries(Generic[Part]):
    kind: Callable[..., Part]
    names: str  # as they are stored

    def of(self, value: Part | None) -> Content | None:
        if value is None:
            return None
        return {name: getattr(value, _FIELD_OF.get(name, name)) for name in self.names.split()}

    def read(self, stored: Content, **more: object) -> Part:
        return self.kind(**{_FIELD_OF.get(name, name): stored[name] for name in stored} | more)

    def optional(self, stored: Content | None) -> Part | None:
        return self.read(stored) if stored else None


def numbered(parts: Iterable[Content | None]) -> Content:
    return {str(number): part for number, part in enumerate(parts)}


def in_order(parts: Content) -> list[Content]:
    return [parts[str(number)] for number in range(len(parts))]
