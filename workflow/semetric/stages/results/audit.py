"""Write the stored model's training images, the likeliest mislabelled first."""

from pathlib import Path

from semetric.model.auditing import audit
from semetric.model.formats import read_model
from semetric.pages.tables import frame_csv
from semetric.stages.job import Texts


def run(model: Path) -> Texts:
    classifier, tagger, _ = read_model(str(model))
    part = classifier or tagger
    assert part
    return Texts([frame_csv(audit(part))])
