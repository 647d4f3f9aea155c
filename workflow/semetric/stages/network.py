"""Fetch a pretrained model once, for all shards."""

from semetric.files.networks import fetch_network
from semetric.stages.job import Job


def run(job: Job) -> None:
    job.write("network", fetch_network(job["model"]))
