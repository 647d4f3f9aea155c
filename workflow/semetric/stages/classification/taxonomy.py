"""Place the classes in WordNet, in the user's own taxonomy, or side by side."""

from semetric.dataset.placement import read_hierarchy
from semetric.errors import warn
from semetric.model.classes import Classes
from semetric.stages.images.artifacts import Manifest


def run(
    manifest: Manifest,
    *,
    taxonomy: str | None,
    concepts: str | None,
    within: str | None,
    ic: str | None,
) -> Classes:
    classes = Classes.placed(manifest.labels, read_hierarchy(taxonomy, concepts, within, ic))
    warn(*classes.notices)
    return classes
