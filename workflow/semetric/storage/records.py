"""Dataclasses as plain content and back. An artifact's kind is the name of its dataclass."""

import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from semetric.storage.hdf5 import Header, read_content, write_content

Record = TypeVar("Record")

# Fields that released files hold under another name.
STORED_AS = {
    "groups": "links",
    "group_names": "groups",
    "left_out": "unseen",
    "probabilities": "chances",
    "taxonomy_source": "hierarchy",
    "tuning": "validation",
    "validation": "held_out",
    "validation_prototypes": "trial_prototypes",
    "validation_reference": "trial",
    "validation_trace": "held_out_trace",
}


def stored_name(field: str) -> str:
    return STORED_AS.get(field, field)


def kind_of(record_type: type) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", record_type.__name__).lower()


def write_artifact(path: str | Path, artifact: object, parameters: str, origin: str) -> None:
    write_content(path, Header(kind_of(type(artifact)), parameters, origin), plain(artifact))


def read_artifact(path: str | Path, record_type: type[Record]) -> Record:
    return typed(read_content(path, kind_of(record_type)), record_type)


def plain(value: Any) -> Any:
    """The value with dictionaries in place of dataclasses. Arrays are not copied."""
    if is_dataclass(value):
        return {stored_name(f.name): plain(getattr(value, f.name)) for f in fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def typed(value: Any, hint: Any) -> Any:
    """Undo `plain`, as the type hint directs. Entries that a dataclass lacks are passed over."""
    if value is None:
        return None
    if get_origin(hint) is UnionType:
        choices = [choice for choice in get_args(hint) if choice is not NoneType]
        return typed(value, choices[0]) if len(choices) == 1 else value
    if isinstance(hint, type) and is_dataclass(hint):
        hints = get_type_hints(hint)
        found = {name: value[stored_name(name)] for name in hints if stored_name(name) in value}
        return hint(**{name: typed(found[name], hints[name]) for name in found})
    if get_origin(hint) is list:
        return [typed(item, *get_args(hint)) for item in value]
    if get_origin(hint) is dict:
        return {key: typed(item, get_args(hint)[1]) for key, item in value.items()}
    return tuple(value) if get_origin(hint) is tuple else value
