"""Write the stored model's training images, the flagged and the likeliest mislabelled first."""

from pathlib import Path

from semetric.model.formats.file import read_model
from semetric.pages.report.tables import frame_csv
from semetric.stages.job import Texts
from semetric.tasks.auditing import audit


def run(model: Path) -> Texts:
    table = audit(read_model(str(model)).parts[0])
    return Texts([frame_csv(table.sort_values("flagged", ascending=False, kind="stable"))])
