import sys
import time
from importlib.util import find_spec
from pathlib import Path

from snakemake.utils import min_version

min_version("9.20")

if not find_spec("semetric"):  # a checkout that was never installed
    sys.path.insert(0, str(Path(workflow.current_basedir.get_path_or_uri(False), "workflow")))

from semetric.planning.jobs import COMMAND, job
from semetric.planning.resources import Memory, fixed, minutes, threads_by_size
from semetric.planning.startup import open_plan, repeat_errors

# No `configfile:` here: Snakemake would merge the bundled experiment into the user's own.
plan = open_plan(config, workflow, checkpoints)
paths, memory = plan.paths, Memory(plan.descriptors)
started = time.time()


wildcard_constraints:
    **dict.fromkeys(["dataset", "method", "measure"], r"[\w.-]+"),
    **dict.fromkeys(["shard", "fit", "k", "seed", "part"], r"[a-z0-9]+"),
    feature=r"[\w.+-]+",


rule all:
    input:
        plan.targets(),


include: "workflow/rules/images.smk"
include: "workflow/rules/descriptors.smk"
include: "workflow/rules/classification.smk"
include: "workflow/rules/annotation.smk"
include: "workflow/rules/results.smk"


onerror:
    repeat_errors(paths.output, started)
