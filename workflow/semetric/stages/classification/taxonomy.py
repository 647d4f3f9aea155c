"""Place the classes in WordNet, in the user's own taxonomy, or side by side."""

from semetric.dataset.taxonomy_files.descriptions import read_descriptions
from semetric.dataset.taxonomy_files.source import read_taxonomy_source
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
    descriptions: str | None,
    by_name: bool,
) -> Classes:
    """Where an image-text model can know a class `by_name`, it needs no image."""
    labels = [*manifest.labels, *(manifest.imageless if by_name else [])]
    taxonomy_source = read_taxonomy_source(taxonomy, concepts, within, ic)
    classes = Classes.placed(labels, taxonomy_source, read_descriptions(descriptions))
    warn(*classes.notices)
    return classes
