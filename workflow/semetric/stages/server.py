"""A run's server: it imports each library once, and forks a fresh process for every job.

Most jobs take less time than their imports. The server runs no job itself, so none sees what
another did. It has one thread in every pool, as a fork requires, and shares Snakemake's process
group, so that Ctrl-C and kills reach it and its jobs. Its socket has no file to leave behind.
"""

import atexit
import gc
import json
import marshal
import multiprocessing
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import IO

from semetric.bundle import PACKAGE

# Not PyTorch, which would count towards the memory of every later job.
SHARED = ("semetric.", "numpy.", "scipy.", "sklearn.", "numba.", "PIL.")


@dataclass(frozen=True)
class _Running:
    process: BaseProcess
    kind: str
    imported: IO[str]  # where it lists the modules that it had to import itself


@cache
def start() -> str:
    """Start a server that ends with this process, and give its name. It needs Linux."""
    name = f"semetric-{secrets.token_hex(16)}"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"\0{name}")
        listener.listen(socket.SOMAXCONN)
        command = sys.executable, "-P", PACKAGE / "launch.py", "serve", str(listener.fileno())
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
    atexit.register(server.communicate)
    return name


class Server:
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        self.jobs: dict[socket.socket, _Running] = {}
        self.late_imports: dict[str, list[str]] = {}  # by kind of job

    def serve(self) -> int:
        """Until standard input closes, which it does however the run ends."""
        with self.listener, suppress(KeyboardInterrupt):  # the jobs get Ctrl-C too, and tidy up
            while True:
                ends = {client: job.process.sentinel for client, job in self.jobs.items()}
                if 0 in (ready := wait([0, self.listener, *ends, *ends.values()])):
                    break
                for client, end in ends.items():
                    if client in ready or end in ready:
                        self._finish(client, abandoned=client in ready)
                if self.listener in ready:
                    self._accept(self.listener.accept()[0])
            for job in self.jobs.values():
                job.process.kill()
        return 0

    def _accept(self, client: socket.socket) -> None:
        peer = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        if struct.unpack("iII", peer)[1] == os.geteuid():  # without a file it has no permissions
            with suppress(EOFError, ConnectionError):
                with client.makefile("rb") as stream:
                    request = marshal.load(stream)
                self.jobs[client] = self._fork(*request)
                return
        client.close()

    def _fork(self, arguments: tuple[str, ...], folder: str, environment: dict) -> _Running:
        from semetric.stages.runner import run_command

        parameters = json.loads(arguments[0])
        loads = (code.partition(":")[0] for code in parameters["loads"])
        modules = [f"stages.{parameters['stage']}", *loads]
        kind, imported = " ".join(modules), tempfile.TemporaryFile("w+")  # noqa: SIM115
        for name in [f"semetric.{name}" for name in modules] + self.late_imports.pop(kind, []):
            with suppress(Exception):  # the job meets the same fault, and has a log for it
                import_module(name)

        def work() -> None:
            for inherited in (self.listener, *self.jobs):
                inherited.close()
            os.chdir(folder)
            os.environ.update(environment)
            before = set(sys.modules)
            status = run_command(arguments)
            if "torch" not in sys.modules:
                with suppress(OSError), imported:
                    print(*(name for name in sys.modules if name not in before), file=imported)
            sys.exit(status)

        gc.freeze()  # or the job's first collection would copy every page that it shares
        process = multiprocessing.get_context("fork").Process(target=work)
        process.start()
        return _Running(process, kind, imported)

    def _finish(self, client: socket.socket, abandoned: bool) -> None:
        job = self.jobs.pop(client)
        if abandoned:
            job.process.kill()
        job.process.join()
        status = job.process.exitcode or 0
        job.process.close()
        with client, suppress(ConnectionError):
            client.send(bytes([status if status >= 0 else 128 - status]))  # as shells do a signal
        with job.imported:
            job.imported.seek(0)
            names = [name for name in job.imported.read().split() if name.startswith(SHARED)]
        self.late_imports.setdefault(job.kind, []).extend(names)
