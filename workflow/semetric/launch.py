"""The script that every rule runs. It loads the package beside it, so a bare conda env will do.

Where the run has a server (`stages/server.py`), it only hands the job over. That takes less time
than most imports would, so it makes none before they are needed.
"""

import marshal
import os
import socket
import sys

THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def main(first: str, *arguments: str) -> int:
    """`first` is a job's number of threads, or `serve`."""
    # Thread pools read these as their library loads, which must come after.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1" if first == "serve" else first))
    if first == "1" and (status := _hand_over(arguments)) is not None:
        return status
    _load_package()
    if first == "serve":
        from semetric.stages.server import Server

        return Server(socket.socket(fileno=int(arguments[0]))).serve()
    from semetric.stages.runner import run_command

    return run_command(arguments)


def _hand_over(arguments: tuple[str, ...]) -> int | None:
    """The job's exit status, or None if there is no server to take it."""
    if not (name := os.environ.get("SEMETRIC_SERVER")):
        return None
    with socket.socket(socket.AF_UNIX) as server:
        if server.connect_ex(f"\0{name}"):
            return None
        try:
            server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))
            return (server.recv(1) or b"\1")[0]
        except (ConnectionError, KeyboardInterrupt):
            return 1


def _load_package() -> None:
    import importlib.util

    path = os.path.join(os.path.dirname(__file__), "__init__.py")
    spec = importlib.util.spec_from_file_location("semetric", path)
    assert spec and spec.loader
    sys.modules["semetric"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
