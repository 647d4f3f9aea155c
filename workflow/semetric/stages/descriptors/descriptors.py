"""Describe the readable images of one shard, unless its inspection has done so."""

from dataclasses import replace

from semetric.blocks import with_progress
from semetric.dataset.images.reading import read_image
from semetric.descriptors.describer import Descriptor
from semetric.stages.descriptors.artifacts import Codebook, Descriptors, Network
from semetric.stages.descriptors.describing import described, describer_for
from semetric.stages.images.inspected import Inspection
from semetric.stages.images.survey import Shard, SurveyFiles, read_survey
from semetric.stages.job import Job


def run(
    inspection: Inspection,
    codebook: Codebook | None,
    network: Network | None,
    *,
    job: Job,
    dataset: str,
    shard: str,
    version: str,
    descriptor: Descriptor,
) -> Descriptors:
    if codebook:
        descriptor = replace(descriptor, codebook=codebook.codebook)
    describe = describer_for(descriptor, network)
    members = read_survey(SurveyFiles(job.survey, dataset).shard(shard), Shard, version)
    paths = members.paths[inspection.problems == ""]
    pictures = map(read_image, with_progress(paths, len(paths), "images"))
    return described(inspection, describe, describe(pictures))
