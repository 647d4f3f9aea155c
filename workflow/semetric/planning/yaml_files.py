"""Reading a config's YAML, within limits that keep a small file from taking minutes."""

import os
from typing import Any

import yaml

from semetric.bundle import ROOT
from semetric.dataset.spreadsheets import read_text
from semetric.errors import InputError

Typed = dict[str, Any]  # as a user typed it, before it is checked

SOURCES = ("images", "manifest", "lear")
MOST_LEVELS = 20
MOST_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} stands twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_config(path: str | os.PathLike) -> Typed:
    try:
        text = read_text(os.fspath(path))
        if problem := _too_large(text):
            raise InputError(f"{path}: {problem}")
        config = yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else path
        raise InputError(f"{where}: not valid YAML: {getattr(error, 'problem', error)}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: expected keys such as datasets and classification")
    return config


def _too_large(text: str) -> str | None:
    """Measured on the stream of events, with each alias counted as all that it stands for."""
    values, deepest = 0, 0
    opened: list[tuple[str | None, int, int]] = []
    anchors: dict[str | None, tuple[int, int]] = {}  # each one's values, and levels below it
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values, deepest))
            anchors[event.anchor], deepest = (MOST_VALUES, 0), len(opened)  # endless within itself
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, deepest_before = opened.pop()
            anchors[anchor] = values - values_before, deepest - len(opened)
            deepest = max(deepest, deepest_before)
        elif isinstance(event, yaml.AliasEvent):
            count, levels = anchors.get(event.anchor, (0, 0))
            values, deepest = values + count, max(deepest, len(opened) + levels)
        values += 1
        if deepest > MOST_LEVELS:
            return f"nested more than {MOST_LEVELS} levels deep"
        if values > MOST_VALUES:
            return f"more than {MOST_VALUES:,} values, with its aliases written out"
    return None


def bundled_config() -> Typed:
    """The bundled experiment, with paths that work from any folder."""
    config = read_config(ROOT / "config.yaml")
    in_checkout = os.path.samefile(ROOT, ".")
    for dataset in config["datasets"].values():
        for key in dataset.keys() & {*SOURCES, "concepts"}:
            dataset[key] = dataset[key] if in_checkout else str(ROOT / dataset[key])
    return config


def merged(base: Typed, changes: Typed) -> Typed:
    def merge(key: str, value: Any) -> Any:
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        return merged(base[key], value) if both else value

    return base | {key: merge(key, value) for key, value in changes.items()}
