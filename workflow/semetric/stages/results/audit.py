"""Write the stored model's training images, the likeliest mislabelled first."""

from pathlib import Path

from semetric.model.formats.file import read_model
from semetric.pages.report.tables import frame_csv
from semetric.stages.job import Texts
from semetric.tasks.auditing import audit


def run(model: Path) -> Texts:
    classifier, tagger, _ = read_model(str(model))
    part = classifier or tagger
    assert part
    return Texts([frame_csv(audit(part))])
