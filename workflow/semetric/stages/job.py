"""One job: its inputs, found by their kind, its parameters, and how it reports."""

import json
import logging
import os
import resource
import sys
import time
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np

from semetric.errors import ERROR_MARK, InputError
from semetric.storage.hdf5 import read_artifact, read_header, write_artifact

log = logging.getLogger("semetric")


@dataclass
class Job:
    parameters: dict[str, Any]
    inputs: list[str]
    outputs: list[str]

    def __getitem__(self, name: str) -> Any:
        return self.parameters[name]

    @cached_property
    def headers(self) -> dict[str, tuple[str, dict[str, Any]]]:
        return {
            path: read_header(path)
            for path in self.inputs
            if path.endswith(".h5") and os.path.isfile(path)
        }

    @property
    def folders(self) -> list[str]:
        return [path for path in self.inputs if os.path.isdir(path)]

    def only(self, **wanted: str) -> "Job":
        """The job without the inputs that have other values for these parameters."""
        inputs = [
            path
            for path, (_, parameters) in self.headers.items()
            if all(parameters.get(name, value) == value for name, value in wanted.items())
        ]
        return replace(self, inputs=inputs + self.folders)

    def for_seed(self, seed: int | str) -> "Job":
        job = self.only(seed=str(seed))
        fits = (None, "plain", "given", f"seed{seed}")
        return replace(
            job, inputs=[p for p, (_, of) in job.headers.items() if of.get("fit") in fits]
        )

    def find(self, kind: str, **wanted: Any) -> list[str]:
        """The inputs of this kind whose parameters include `wanted`."""
        return [
            path
            for path, (found, parameters) in self.headers.items()
            if found == kind and wanted.items() <= parameters.items()
        ]

    def read(self, kind: str, *only: str, **wanted: Any) -> dict[str, Any]:
        return read_artifact(self.find(kind, **wanted)[0], kind, *only)

    def read_all(self, kind: str, *only: str, **wanted: Any) -> list[dict[str, Any]]:
        """Each match's content, with its parameters under "parameters"."""
        return [
            read_artifact(path, kind, *only) | {"parameters": self.headers[path][1]}
            for path in self.find(kind, **wanted)
        ]

    def write(self, kind: str, content: dict[str, Any], compress: bool = False) -> None:
        write_artifact(self.outputs[0], kind, content, self.parameters, compress)

    def rng(self, purpose: str) -> np.random.Generator:
        """Random numbers that depend on the seed and their purpose alone."""
        return np.random.default_rng(
            [int(self.parameters.get("seed", 0)), zlib.crc32(purpose.encode())]
        )


def run_stage(parameters: str, inputs: list[str], outputs: list[str], log_path: str) -> int:
    """Everything goes to the log; errors, warnings and progress go to the terminal too."""
    job, started = Job(json.loads(parameters), inputs, outputs), time.monotonic()
    terminal = logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
    terminal.addFilter(lambda r: r.levelno >= logging.WARNING or r.name == "semetric.progress")
    terminal.setFormatter(logging.Formatter(f"[{_title(job)}] %(message)s"))
    logging.raiseExceptions = False  # on a full disk the log itself cannot be written
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(terminal)
    try:
        with open(log_path, "w") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        log.addHandler(logging.StreamHandler(sys.stderr))
        import_module(f"semetric.stages.{job['stage']}").run(job)
    except (InputError, OSError) as error:
        log.error("%s%s", ERROR_MARK, error)
        return 1
    except Exception as error:
        log.info("A fault in semetric itself:", exc_info=True)
        log.error("%s%r. The traceback is in %s", ERROR_MARK, error, log_path)
        return 1
    log.info("done in %.1f s, peak memory %d MB", time.monotonic() - started, _peak_megabytes())
    return 0


def _title(job: Job) -> str:
    names = ("stage", "dataset", "feature", "method", "shard", "part")
    return " ".join(job[name] for name in names if name in job.parameters)


def _peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)
