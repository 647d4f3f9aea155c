"""What every rule shares: its command, its parameters as JSON, and its resources."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from semetric.planning import fingerprints
from semetric.storage.records import plain

Wildcards = Any  # Snakemake's
Inputs = dict[str, str | list[str]]

# Paths come from the environment, so that moving the installation reruns nothing.
COMMAND = (
    '"$SEMETRIC_PYTHON" -P "$SEMETRIC_LAUNCH" {threads} {params.job:q} --counts {params.counts:q} '
    '--survey "$SEMETRIC_SURVEY" --log {log:q} --output {output:q} --input {input:q}'
)
MEGABYTES_PER_THREAD = 40
MOST_THREADS = 8


def job(stage: str, wildcards: Wildcards, *code: str, **parameters: object) -> str:
    """A stage's parameters, with a fingerprint of its code and of the `code` that it will load."""
    fingerprint = fingerprints.of_code(f"stages.{stage}", *code)
    known = {"stage": stage, **dict(wildcards), **plain(parameters)}
    known |= {"loads": code, "code": fingerprint}
    return json.dumps(known, sort_keys=True)  # the same text in a cluster job's own Snakemake


def counts(wildcards: Wildcards, input: Any) -> str:
    """How many of the input files each name has, in their order."""
    return json.dumps({name: 1 if isinstance(p, str) else len(p) for name, p in input.items()})


def filled(template: str, runs: Iterable[NamedTuple]) -> list[str]:
    return list(dict.fromkeys(template.format(**run._asdict()) for run in runs))


def memory(base: int, per_input: float = 0) -> Callable[..., int]:
    """Megabytes from the inputs' size, growing on each retry. Minutes follow the same rule."""
    return lambda wildcards, input, attempt: int(attempt * (base + per_input * input.size_mb))


minutes = memory


def threads_by_size(wildcards: Wildcards, input: Any) -> int:
    """Small jobs do better side by side on a thread each."""
    megabytes = sum(os.path.getsize(path) for path in input if os.path.exists(path)) / 2**20
    return min(1 + int(megabytes / MEGABYTES_PER_THREAD), MOST_THREADS)
