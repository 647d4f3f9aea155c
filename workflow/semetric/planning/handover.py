"""Leaving the jobs that are about to start what they need of the surveys."""

from typing import Any

from semetric.planning.images import ImagePlan
from semetric.stages.images.survey import DueJob

DESCRIBING = ("descriptors", "classic_descriptors")


def hand_over(images: ImagePlan, dag: Any, jobs: list[Any]) -> None:
    if not dag.workflow.local_exec:
        for survey in images.surveys.values():
            survey.publish_summary()
    for job in sorted(jobs, key=lambda job: job.rule.name != "inspection"):
        if job.rule.name == "manifest":
            images.survey(job.wildcards.dataset).publish_listing()
        elif job.rule.name in ("inspection", *DESCRIBING):
            due = _due_after(dag, job) if job.rule.name == "inspection" else []
            images.survey(job.wildcards.dataset).publish_shard(job.wildcards.shard, due)


def _due_after(dag: Any, inspection: Any) -> list[DueJob]:
    """The jobs that would decode the shard again, and that wait for nothing else."""
    at_hand = {*inspection.output, *inspection.input}
    return [
        DueJob(job.params.job, list(map(str, job.input.network)), str(job.output[0]))
        for job in dag.depending[inspection]
        if job.rule.name in DESCRIBING and dag.needrun(job) and at_hand.issuperset(job.input)
    ]
