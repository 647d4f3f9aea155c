"""Running one job, and how it reports."""

import argparse
import json
import logging
import os
import resource
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from itertools import islice
from pathlib import Path

from semetric.errors import ERROR_MARK, InputError, show_warnings
from semetric.stages import signature
from semetric.stages.job import Job, tracked
from semetric.storage.origins import origin, origin_file, origin_of

TITLE = ("stage", "dataset", "feature", "method", "shard", "part")

log = logging.getLogger("semetric")


def run_command(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("parameters")
    parser.add_argument("--counts", required=True, help="how many inputs each name has, as JSON")
    parser.add_argument("--listings", required=True)
    parser.add_argument("--gpu", action="store_true", help="it was given one, and must use it")
    parser.add_argument("--log", required=True)
    parser.add_argument("--output", nargs="+")
    parser.add_argument("--input", nargs="*")
    given = parser.parse_args(arguments)
    if given.gpu and not os.environ.get("SEMETRIC_DEVICE"):
        os.environ["SEMETRIC_DEVICE"] = "cuda"
    remaining, counts = iter(given.input), json.loads(given.counts)
    inputs = {name: list(islice(remaining, count)) for name, count in counts.items()}
    own = origin(given.parameters, map(origin_of, tracked(given.parameters, inputs)))
    return run_stage(Job(given.parameters, own, given.output, given.listings), inputs, given.log)


def run_stage(job: Job, inputs: dict[str, list[str]], log_path: str) -> int:
    """Everything goes to the log; errors, warnings and progress go to the terminal too."""
    if all(os.path.exists(path) and origin_of(path) == job.origin for path in job.outputs):
        for path in job.outputs:  # of an earlier attempt, in which another job of its group failed
            os.utime(path)
        return 0
    started, known = time.monotonic(), json.loads(job.parameters)
    title = " ".join(known[name] for name in TITLE if name in known).partition(".")[2]
    terminal = logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
    terminal.addFilter(lambda r: r.levelno >= logging.WARNING or r.name == "semetric.progress")
    terminal.setFormatter(logging.Formatter(f"[{title}] %(message)s"))
    logging.raiseExceptions = False  # on a full disk the log itself cannot be written
    log.setLevel(logging.INFO)
    log.propagate = False
    log.addHandler(terminal)
    try:
        with open(log_path, "w") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        log.addHandler(logging.StreamHandler(sys.stderr))
        show_warnings(log.warning)
        for path in job.outputs:
            origin_file(path).unlink(missing_ok=True)
        stage = import_module(f"semetric.stages.{known['stage']}").run
        signature.write(signature.call(stage, inputs, job), job)
    except (InputError, OSError) as error:
        log.error("%s%s", ERROR_MARK, error)
        return 1
    except Exception as error:
        log.info("A fault in semetric itself:", exc_info=True)
        log.error("%s%r. The traceback is in %s", ERROR_MARK, error, log_path)
        return 1
    spent = time.monotonic() - started, _peak_megabytes(), time.process_time()
    log.info("done in %.1f s, peak memory %d MB, %.2f s of CPU", *spent)
    return 0


def _peak_megabytes() -> int:
    if sys.platform == "linux":  # where getrusage starts at the peak of the parent, Snakemake
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 2**10
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak // (2**20 if sys.platform == "darwin" else 2**10)
