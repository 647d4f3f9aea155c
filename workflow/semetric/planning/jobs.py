"""What every rule shares: its command, its parameters as JSON, and its resources."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from semetric.planning import fingerprints
from semetric.storage.records import plain

Wildcards = Any  # Snakemake's
Inputs = dict[str, str | list[str]]

# Paths come from the environment, so that moving the installation reruns nothing.
COMMAND = (
    '"$SEMETRIC_PYTHON" -P "$SEMETRIC_LAUNCH" {threads} {params.job:q} {params.options:q} '
    "--log {log:q} --output {output:q} --input {input:q}"
)


def job(stage: str, wildcards: Wildcards, *code: str, **parameters: object) -> str:
    """A stage's parameters, with a fingerprint of its code and of the `code` that it will load."""
    fingerprint = fingerprints.of_code(f"stages.{stage}", *code)
    known = {"stage": stage, **dict(wildcards), **plain(parameters)}
    known |= {"loads": code, "code": fingerprint}
    return json.dumps(known, sort_keys=True)  # the same text in a cluster job's own Snakemake


def is_ours(job: Any) -> bool:
    """Of one of Snakemake's jobs. A module's user renames the rules, and has rules of their own."""
    return job.rule.shellcmd == COMMAND


def filled(template: str, runs: Iterable[NamedTuple]) -> list[str]:
    return list(dict.fromkeys(template.format(**run._asdict()) for run in runs))
