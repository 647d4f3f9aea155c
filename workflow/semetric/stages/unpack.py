"""Fetch and unpack a dataset's archive."""

from pathlib import Path

from semetric.dataset.archives import unpack
from semetric.stages.job import Job


def run(job: Job) -> None:
    unpack(job["source"], job["checksum"], Path(job.outputs[0]), job.parameters.get("inner"))
