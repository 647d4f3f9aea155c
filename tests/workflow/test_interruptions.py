import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from projects import Project, class_folders
from semetric.storage.hdf5 import read_content, read_header

GRID = {
    "features": ["color", "gist"],
    "methods": ["knn", "snca"],
    "k": 3,
    "seeds": 0,
    "controls": [],
}
TABLE = "results/tables/classification.csv"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    class_folders(folder / "photos", "abc", 20)
    dataset = {"images": str(folder / "photos"), "taxonomy": "flat"}
    project = Project(
        folder, {"shard_size": 40, "datasets": {"d": dataset}, "classification": GRID}
    )
    project.run(TABLE)
    return project


def assert_all_whole(project):
    for path in (project.folder / "results").rglob("*.h5"):
        assert read_content(path, read_header(path).kind)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.soak) for n in range(1, 21))]
)
def test_a_killed_run_resumes(undisturbed, tmp_path, seed):
    project, moments = Project(tmp_path, undisturbed.config), random.Random(seed)
    command = project.command("semetric", "run", "my.yaml", TABLE, "--cores", "2")
    process = subprocess.Popen(
        command, cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL
    )
    # Counted in artifacts rather than seconds, so that the kill lands on a machine of any speed.
    after = moments.randrange(len(undisturbed.stamps()) - 3)
    while len(list(tmp_path.glob("results/artifacts/**/*.h5"))) < after and process.poll() is None:
        time.sleep(0.005)
    time.sleep(moments.uniform(0, 0.25))
    os.killpg(process.pid, signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    assert_all_whole(project)
    project.run(TABLE)
    assert project.table("classification") == undisturbed.table("classification")


@pytest.mark.soak
@pytest.mark.parametrize("kilobytes", [300, 500, 700])
def test_a_run_resumes_after_a_full_disk(undisturbed, tmp_path, kilobytes):
    """Results and Snakemake's own records share a small tmpfs, which takes root to mount."""
    mount = ["mount", "-t", "tmpfs", "-o", f"size={kilobytes}k", "tmpfs", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a tmpfs")
    try:
        project = Project(tmp_path, undisturbed.config)
        command = project.command("semetric", "run", "my.yaml", TABLE, "--cores", "2")
        full = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert full.returncode and "No space left" in full.stderr
        assert_all_whole(project)
        subprocess.run(["mount", "-o", "remount,size=50m", tmp_path], check=True)
        project.run(TABLE)
        assert project.table("classification") == undisturbed.table("classification")
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
