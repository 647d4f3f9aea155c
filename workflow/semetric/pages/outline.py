"""The taxonomy as a nested outline."""

from collections.abc import Sequence
from typing import Any

from semetric.taxonomy.graph import Taxonomy


def outline(taxonomy: Taxonomy, labels: Sequence[str]) -> dict[str, Any]:
    """Each class under its longest lineage. Concepts with a single child are left out."""
    tree: dict[str, Any] = {"node": 0, "labels": [], "children": {}}
    for label, lineage in zip(labels, taxonomy.lineages(), strict=True):
        branch = tree
        for node in lineage[1:]:
            branch = branch["children"].setdefault(
                node, {"node": node, "labels": [], "children": {}}
            )
        branch["labels"].append(label)

    def pruned(branch: dict[str, Any]) -> dict[str, Any]:
        while len(branch["children"]) == 1 and not branch["labels"]:
            (branch,) = branch["children"].values()
        children = [pruned(child) for _, child in sorted(branch["children"].items())]
        return {
            "name": taxonomy.nodes[branch["node"]],
            "labels": branch["labels"],
            "children": children,
        }

    return pruned(tree)
