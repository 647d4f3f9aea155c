"""Fetch a pretrained model once, for all shards."""

from semetric.stages.job import Job
from semetric.storage.networks import fetch_network


def run(job: Job) -> None:
    job.write("network", fetch_network(job["model"]))
