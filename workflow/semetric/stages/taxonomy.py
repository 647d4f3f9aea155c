"""Place the classes in WordNet, in the user's own taxonomy, or side by side."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from semetric.dataset.hierarchy import read_taxonomy
from semetric.stages.job import Job
from semetric.taxonomy.graph import Taxonomy


def run(job: Job) -> None:
    labels, counts = np.unique(job.read("manifest", "labels")["labels"], return_counts=True)
    taxonomy = build_taxonomy(labels.tolist(), counts.tolist(), job["source"])
    job.write("taxonomy", {"labels": labels, "graph": asdict(taxonomy)})


def build_taxonomy(labels: list[str], counts: Sequence[int], source: dict[str, Any]) -> Taxonomy:
    if source.get("taxonomy") == "flat":
        return Taxonomy.from_pairs([(label, None) for label in labels], labels, counts)
    if "taxonomy" in source:
        return read_taxonomy(source["taxonomy"], labels, counts)
    # nltk takes seconds to import.
    from semetric.dataset.concepts import concepts_or_draft
    from semetric.taxonomy.wordnet import taxonomy_of

    return taxonomy_of(concepts_or_draft(labels, source, source["draft"]), source.get("ic"))
