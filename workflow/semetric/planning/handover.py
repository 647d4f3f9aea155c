"""Leaving the jobs that are about to start what they need of the surveys."""

from typing import Any

from semetric.planning.images import ImagePlan
from semetric.planning.jobs import stage_of
from semetric.stages.images.survey import DueJob

INSPECTING, DESCRIBING = "images.inspection", "descriptors.descriptors"


def hand_over(images: ImagePlan, dag: Any, jobs: list[Any]) -> None:
    if not dag.workflow.local_exec:
        for survey in images.surveys.values():
            survey.publish_summary()
    # Another module of the same workflow has a plan of its own.
    own = [job for job in jobs if stage_of(job) and images.paths.survey in job.params.options]
    for job in sorted(own, key=lambda job: stage_of(job) != INSPECTING):
        if (stage := stage_of(job)) == "images.manifest":
            images.survey(job.wildcards.dataset).publish_listing()
        elif stage in (INSPECTING, DESCRIBING):
            due = _due_after(dag, job) if stage == INSPECTING else []
            images.survey(job.wildcards.dataset).publish_shard(job.wildcards.shard, due)


def _due_after(dag: Any, inspection: Any) -> list[DueJob]:
    """The jobs that would decode the shard again, and that wait for nothing else."""
    at_hand = {*inspection.output, *inspection.input}
    return [
        DueJob(job.params.job, list(map(str, job.input.network)), str(job.output[0]))
        for job in dag.depending[inspection]
        if stage_of(job) == DESCRIBING and dag.needrun(job) and at_hand.issuperset(job.input)
    ]
