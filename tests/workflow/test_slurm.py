import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from projects import Project

pytestmark = pytest.mark.slurm

NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
# The test cluster has no accounting, and should not wait 40 s before it first looks at a job.
OPTIONS = """--slurm --cores 2 --slurm-status-command squeue --seconds-between-status-checks 1
--slurm-init-seconds-before-status-checks 2 --default-resources slurm_account=root"""


def assert_same_tables(one, other):
    for name in ("classification", "annotation", "semantics"):
        tables = (
            pd.read_csv(p.folder / "results" / "tables" / f"{name}.csv") for p in (one, other)
        )
        pd.testing.assert_frame_equal(*tables, atol=1e-4, rtol=0)


@pytest.fixture(scope="module")
def on_one_core(tmp_path_factory):
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "munged"])):
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    project = Project(tmp_path_factory.mktemp("local"))
    project.semetric("run", "--cores", "1")
    return project


def test_the_bundled_experiment_through_sbatch_equals_a_local_run(on_one_core, tmp_path):
    cluster, state = Project(tmp_path / "work"), tmp_path / "slurm"
    inside = [Path(__file__).with_name("with_slurm.sh"), state]
    command = [*NAMESPACES, *inside, *cluster.command("semetric", "run", *OPTIONS.split())]
    subprocess.run(command, cwd=cluster.folder, check=True, timeout=1800)
    jobs = (state / "finished.txt").read_text().splitlines()
    assert 10 < len(jobs) < 60 and all("JobState=COMPLETED" in job for job in jobs)
    assert_same_tables(on_one_core, cluster)
