"""A long fit's evaluations, kept on disk so that a killed job resumes where it stopped."""

import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from semetric.errors import InputError
from semetric.stages.job import Job
from semetric.storage.hdf5 import Header, read_content, read_header, write_content

SECONDS_BETWEEN_SAVES = 30


class Checkpoint(dict[str, np.ndarray]):
    def __init__(self, job: Job) -> None:
        self.path = Path(job.outputs[0]).with_suffix(".checkpoint")
        self.header = Header("checkpoint", job.parameters, job.origin)
        self.saved = time.monotonic()
        with suppress(InputError):  # there is none
            if read_header(self.path) == self.header:
                self.update(read_content(self.path, "checkpoint"))

    def __setitem__(self, key: str, value: np.ndarray) -> None:
        super().__setitem__(key, value)
        if time.monotonic() - self.saved >= SECONDS_BETWEEN_SAVES:
            write_content(self.path, self.header, self)
            self.saved = time.monotonic()

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
