"""The bundled run against an earlier commit's: python benchmarks/bundled.py EARLIER_CHECKOUT

Both run the earlier checkout's grid on its data, on 2 cores, and compile their numba loops anew.
CPU time counts every process of a run, and holds on a busy machine, where wall time does not.
Commit b887db3 also needs matplotlib, and a checkout that only its owner may write to.
"""

import compileall
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(checkout: Path, earlier: Path) -> tuple[float, float]:
    compileall.compile_dir(checkout / "workflow", quiet=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(earlier / "config.yaml", folder)
        (folder / "data").symlink_to(earlier / "data")
        own = {"PYTHONPATH": str(checkout / "workflow"), "NUMBA_CACHE_DIR": f"{folder}/numba"}
        command = sys.executable, "-m", "semetric", "run", "config.yaml", "--cores", "2"
        wall, cpu = time.monotonic(), cpu_seconds()
        done = subprocess.run(command, cwd=folder, env=os.environ | own, capture_output=True)
        wall, cpu = time.monotonic() - wall, cpu_seconds() - cpu
        if done.returncode:
            sys.exit(done.stderr.decode()[-3000:])
        jobs = len(list(folder.glob("results/logs/**/*.log")))
    print(f"{checkout}: {jobs} jobs, {wall:.0f} s, {cpu:.0f} s of CPU", flush=True)
    return wall, cpu


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    earlier = Path(sys.argv[1]).resolve()
    before, now = (measure(own, earlier) for own in (earlier, Path(__file__).resolve().parents[1]))
    print(f"{now[0] / before[0]:.2f} of the wall time, {now[1] / before[1]:.2f} of the CPU time")
