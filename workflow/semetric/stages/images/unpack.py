"""Fetch and unpack a dataset's archive."""

from pathlib import Path

from semetric.dataset.sources.archives import unpack
from semetric.stages.job import Job


def run(*, job: Job, source: str, checksum: str, inner: str | None) -> None:
    unpack(source, checksum, Path(job.outputs[0]), inner)
