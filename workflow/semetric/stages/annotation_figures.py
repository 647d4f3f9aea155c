"""Draw a dataset's annotation figures, for the first seed."""

from semetric.pages.annotation_figures import neighbourhood_sizes, recall_by_frequency
from semetric.pages.canvas import save
from semetric.stages.job import Job
from semetric.storage.whole import replacing_folder


def run(job: Job) -> None:
    stored = job.read_all("annotations", "validation", "truth", "tags", "frequencies")
    methods = {annotations["parameters"]["method"]: annotations for annotations in stored}
    with replacing_folder(job.outputs[0]) as folder:
        save(neighbourhood_sizes(methods), folder / "neighbourhood-size.svg")
        save(recall_by_frequency(methods), folder / "recall-by-frequency.svg")
