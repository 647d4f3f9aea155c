"""Calling a stage with what its signature asks for, and writing what it returns."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from semetric.stages.job import Folder, Job, ModelFile, Texts
from semetric.storage.hdf5 import Header, read_header, write_content
from semetric.storage.origins import origin_file
from semetric.storage.records import read_artifact, typed, write_artifact
from semetric.storage.whole import replacing_folder, write_text


def call(stage: Callable, inputs: Mapping[str, list[str]], job: Job) -> object:
    """An input that the stage does not name only orders the jobs."""
    hints, parameters, arguments = get_type_hints(stage), json.loads(job.parameters), {}
    for name, argument in inspect.signature(stage).parameters.items():
        if hints[name] is Job:
            arguments[name] = job
        elif argument.kind is not argument.KEYWORD_ONLY:
            arguments[name] = _load(inputs[name], hints[name])
        elif name in parameters:
            arguments[name] = typed(parameters[name], hints[name])
    return stage(**arguments)


def write(result: object, job: Job) -> None:
    if isinstance(result, ModelFile):
        header = Header("model", job.parameters, job.origin)
        write_content(job.outputs[0], header, result.content, compress=True)
    elif job.outputs[0].endswith(".h5") and result is not None:
        for path in job.outputs:
            write_artifact(path, result, job.parameters, job.origin)
    else:
        if isinstance(result, Texts):
            for path, text in zip(job.outputs, result.texts, strict=True):
                if isinstance(text, Folder):
                    _write_folder(path, text)
                else:
                    write_text(path, text)
        elif isinstance(result, Folder):
            _write_folder(job.outputs[0], result)
        for path in job.outputs:
            write_text(origin_file(path), job.origin)


def _write_folder(path: str, content: Folder) -> None:
    with replacing_folder(path) as folder:
        for name, text in content.files.items():
            (folder / name).write_text(text, encoding="utf-8")


def _load(paths: list[str], hint: Any) -> Any:
    """For an artifact type T, the hint is T, T | None, list[T] or Mapping[key, T]. Or T is Path."""
    container, inner = get_origin(hint), get_args(hint)
    if container is list:
        return [_load([path], inner[0]) for path in paths]
    if container is Mapping:
        return _OnDemand({_key(path, inner[0]): path for path in paths}, inner[1])
    if container is UnionType:
        return _load(paths, inner[0]) if paths else None
    (path,) = paths
    return Path(path) if hint is Path else read_artifact(path, hint)


def _key(path: str, key_type: Any) -> tuple[str, ...]:
    """A named tuple of the wildcards that the artifact was made for."""
    wildcards = json.loads(read_header(path).parameters)
    return key_type(*(wildcards[name] for name in key_type._fields))


@dataclass
class _OnDemand(Mapping):
    """Reads an artifact when it is first asked for: a stage may need few of its many inputs."""

    paths: dict[tuple[str, ...], str]
    hint: type

    def __post_init__(self) -> None:
        self.loaded: dict[tuple[str, ...], object] = {}

    def __getitem__(self, key: tuple[str, ...]) -> object:
        if key not in self.loaded:
            self.loaded[key] = _load([self.paths[key]], self.hint)
        return self.loaded[key]

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)
