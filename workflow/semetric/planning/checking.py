"""Filling in a config's defaults, and naming everything that is wrong with it."""

import copy
import difflib
import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import jsonschema
import yaml

from semetric import registry
from semetric.bundle import ROOT
from semetric.dataset.sources.archives import is_address
from semetric.dataset.spreadsheets import read_text
from semetric.descriptors.describer import Descriptor
from semetric.errors import InputError, listed
from semetric.grid import SHUFFLED
from semetric.planning.config import Config, plain_network
from semetric.planning.yaml_files import SOURCES, Typed
from semetric.storage.networks import reads_text
from semetric.storage.records import typed

TASKS = ("classification", "annotation")
WORDNET_KEYS = {"concepts", "within", "ic"}
MOST_RUNS = 20_000


@cache
def schema() -> Typed:
    return yaml.safe_load(read_text(ROOT / "workflow" / "schemas" / "config.schema.yaml"))


def complete(given: Typed) -> Config:
    """The config with every default, or an error that lists its problems."""
    config = _with_defaults(copy.deepcopy(dict(given)), schema())
    errors = jsonschema.Draft202012Validator(schema()).iter_errors(config)
    problems = [line for error in errors for line in _explain(error)]
    if not problems:
        # Through JSON, so that YAML names no Python class and writes no aliases.
        config["text"] = yaml.safe_dump(
            json.loads(json.dumps(config)),
            allow_unicode=True,
            default_flow_style=None,
            sort_keys=False,
        )
        for name, settings in config["descriptors"].items():
            if name not in registry.DESCRIPTORS and "loss" in settings:
                config["descriptors"][name] = registry.ADAPTED.settings | settings
        for task in _tasks(config):
            config[task].setdefault("datasets", list(config["datasets"]))
            config[task]["features"] = _features(config, task)
        for dataset in config["datasets"].values():
            for holder, key, _ in _paths(dataset):
                holder[key] = os.path.expanduser(holder[key])
        config["output"] = os.path.normpath(os.path.expanduser(config["output"]))
        problems = [*_name_problems(config), *_dataset_problems(config)]
        problems = problems or list(_size_problems(config))
    if problems:
        raise InputError(listed("the config has problems:", problems, 20))
    config["text_networks"] = _text_networks(config)
    if section := config.get("classification"):
        section.setdefault("unknowns", ["auto"] * ("auto" in section["methods"]))
        section["text_features"] = [
            name for name in section["features"] if {*name.split("+")} & {*config["text_networks"]}
        ]
    return typed(config, Config)


def _features(config: Typed, task: str) -> list[str]:
    """Annotation fuses all its features anyway, so there `a+b` is `[a, b]`."""
    parts = [[part.strip() for part in name.split("+")] for name in config[task]["features"]]
    parts = [list(dict.fromkeys(_missing_frozen(config, own))) + own for own in parts]
    fused = map("+".join, parts) if task == "classification" else (p for own in parts for p in own)
    return list(dict.fromkeys(fused))


def _descriptor(config: Typed, name: str) -> Descriptor:
    return Descriptor.named(name, config["descriptors"].get(name))


def _missing_frozen(config: Typed, parts: list[str]) -> Iterator[str]:
    """As in `fit`, an adapted network goes with its frozen self, which the audit needs."""
    known = [*config["descriptors"], *registry.DESCRIPTORS]
    candidates = [_descriptor(config, name) for name in [*parts, *known] if name in known]
    for own in (d for d in candidates if d.needs_adapting and d.name in parts):
        if not (frozen := plain_network(own, candidates)):
            raise InputError(
                f"descriptors.{own.name}: it needs {own.model} frozen at the same size too, as in "
                f"`dinov2: {{size: {own.size}}}`"
            )
        if frozen.name not in parts:
            yield frozen.name


def _text_networks(config: Typed) -> list[str]:
    computed = {
        part
        for section in (config[task] for task in _tasks(config))
        for part in "+".join(section["features"]).split("+")
        for name in section["datasets"]
        if part not in config["datasets"][name].get("embeddings", {})
    }
    models = {name: _descriptor(config, name).model for name in computed}
    return sorted(name for name, model in models.items() if model and _reads_text(model))


def _reads_text(model: str) -> bool:
    """Of a model on the hub that is not built in, only its small config.json is fetched here."""
    for entry in registry.DESCRIPTORS.values():
        if entry.settings.get("model") == model:
            return entry.reads_text
    if os.path.isdir(folder := os.path.expanduser(model)):
        return os.path.isfile(os.path.join(folder, "config.json")) and reads_text(folder)
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name = model if "/" in model else f"timm/{model}"
    try:
        file = try_to_load_from_cache(name, "config.json") or hf_hub_download(name, "config.json")
        return reads_text(os.path.dirname(file))
    except Exception:  # the job that fetches the model names the cause, and checks this answer
        return False


def _tasks(config: Typed) -> list[str]:
    return [task for task in TASKS if task in config]


def _with_defaults(value: Any, rule: Typed) -> Any:
    """Also reads `k: 20` as `[20]`, `20.0` as `20`, and an empty section as one of defaults."""
    if rule.get("type") == "array":
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [_with_defaults(item, rule["items"]) for item in items]
    if rule.get("type") == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if rule.get("type") != "object" or not isinstance(value, dict | None):
        return value
    properties = rule.get("properties", {})
    defaults = {key: item["default"] for key, item in properties.items() if "default" in item}
    return {
        key: _with_defaults(item, properties.get(key) or rule["additionalProperties"] or {})
        for key, item in (defaults | (value or {})).items()
    }


def _explain(error: Any) -> Iterator[str]:
    path = [part for part in error.absolute_path if not isinstance(part, int)]
    where = ".".join(path) or "top level"
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        yield from (_unknown(where, "key", str(k), known) for k in error.instance if k not in known)
    elif "propertyNames" in error.schema_path:
        yield f"{where}: the name {error.instance!r} must be text of letters, digits, . _ and -"
    elif error.validator_value == "string" and not isinstance(error.instance, dict | list | None):
        yield f"{where}: YAML read this as {error.instance!r}, not as text. Put it in quotes"
    else:
        yield f"{where}: {error.message[:200]}"


def _unknown(where: str, what: str, name: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower(), list(choices), 1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return f"{where}: unknown {what} {name!r}.{guess} Choose from: {', '.join(choices)}"


def _name_problems(config: Typed) -> Iterator[str]:
    if not _tasks(config):
        yield "add a classification or an annotation section"
    for name, settings in config["descriptors"].items():
        own = registry.ADAPTED if "loss" in settings else registry.NETWORK
        known = registry.DESCRIPTORS.get(name, own).settings
        if name not in registry.DESCRIPTORS and "model" not in settings:
            yield f"descriptors.{name}: no built-in descriptor has this name, so it needs a model"
        if settings.get("loss", registry.LOSSES[0]) not in registry.LOSSES:
            yield _unknown(f"descriptors.{name}.loss", "name", settings["loss"], registry.LOSSES)
        if (
            measure := settings.get("measure", "lcs").removeprefix(SHUFFLED)
        ) not in registry.MEASURES:
            yield _unknown(f"descriptors.{name}.measure", "name", measure, registry.MEASURES)
        for key in settings.keys() - known.keys():
            yield _unknown(f"descriptors.{name}", "setting", key, known or ["(it has none)"])
    for task in _tasks(config):
        section = config[task]
        methods = registry.METHODS if task == "classification" else registry.ANNOTATORS
        choices = {"datasets": config["datasets"], "methods": methods, "unknowns": methods}
        choices |= dict.fromkeys(["measures", "controls"], registry.MEASURES)
        for key, known in choices.items():
            for name in (name for name in section.get(key, []) if name not in known):
                yield _unknown(f"{task}.{key}", "name", name, known)
        for feature in section["features"]:
            if len(set(feature.split("+"))) <= feature.count("+"):
                yield f"{task}.features: {feature!r} names a part twice"
        for name in (name for name in section["datasets"] if name in config["datasets"]):
            imported = config["datasets"][name].get("embeddings", {})
            known = registry.DESCRIPTORS | config["descriptors"] | imported
            parts = [part for feature in section["features"] for part in feature.split("+")]
            for feature in (part for part in parts if part not in known):
                yield _unknown(f"{task}.features (for {name})", "name", feature, known)


def _size_problems(config: Typed) -> Iterator[str]:
    for task in _tasks(config):
        section = config[task]
        runs = len(section["methods"])
        if task == "classification":
            runs = len(section["features"]) * sum(
                (len(section["measures"]) if method.measure == "each" else 1)
                * (len(section["k"]) if method.takes_k else 1)
                for method in map(registry.METHODS.__getitem__, section["methods"])
            )
        if (runs := runs * len(section["datasets"]) * len(section["seeds"])) > MOST_RUNS:
            yield f"{task}: {runs:,} runs, and the limit is {MOST_RUNS:,}. Shorten its lists"


def _dataset_problems(config: Typed) -> Iterator[str]:
    if os.path.isfile(config["output"]):
        yield f"output: {config['output']!r} is a file, not a folder"
    for name, dataset in config["datasets"].items():
        if len(dataset.keys() & SOURCES) != 1:
            yield f"datasets.{name}: give exactly one of {', '.join(SOURCES)}"
        if "taxonomy" in dataset and (unused := sorted(dataset.keys() & WORDNET_KEYS)):
            yield f"datasets.{name}: taxonomy replaces WordNet, so remove {', '.join(unused)}"
        if "ranks" in dataset and (unused := sorted(dataset.keys() & {"taxonomy", *WORDNET_KEYS})):
            yield f"datasets.{name}: ranks give the taxonomy, so remove {', '.join(unused)}"
        if "manifest" not in dataset and dataset.keys() & {"columns", "ranks"}:
            yield f"datasets.{name}: columns and ranks are for a manifest"
        if not any(name in config[task]["datasets"] for task in _tasks(config)):
            continue
        for holder, key, what in _paths(dataset):
            if not (os.path.isdir if what == "folder" else os.path.isfile)(holder[key]):
                yield f"datasets.{name}.{key}: no {what} {holder[key]!r}"


def _paths(dataset: Typed) -> Iterator[tuple[Typed, str, str]]:
    """Where the dataset names something on disk: the mapping, its key, and its kind."""
    if "archive" not in dataset:
        yield from ((dataset, key, "folder") for key in ("images", "lear") if key in dataset)
        if "manifest" in dataset:  # some programs export a folder
            is_folder = os.path.isdir(os.path.expanduser(dataset["manifest"]))
            yield dataset, "manifest", "folder" if is_folder else "file"
    elif not is_address(dataset["archive"]["source"]):
        yield dataset["archive"], "source", "file"
    for key in ("concepts", "ic", "taxonomy", "descriptions"):
        if dataset.get(key, "flat") != "flat":
            yield dataset, key, "file"
    yield from ((dataset["embeddings"], key, "file") for key in dataset.get("embeddings", {}))
