"""Place the classes in WordNet, in the user's own taxonomy, or side by side."""

from semetric.dataset.table import table_of
from semetric.dataset.taxonomy_files.choice import chosen_taxonomy
from semetric.model.classes import Classes
from semetric.stages.images.artifacts import Manifest
from semetric.tasks.labels import place_labels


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
    taxonomy_source = chosen_taxonomy(
        manifest.layout.taxonomy_source, (), taxonomy, concepts, within, ic
    )
    imageless = manifest.imageless if by_name else []
    placed = place_labels(
        table_of(manifest), ["classification"], taxonomy_source, descriptions, imageless
    )
    assert placed.classes
    return placed.classes
