"""The taxonomy as a nested outline."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from semetric.taxonomy.graph import Taxonomy


@dataclass
class Branch:
    name: str
    labels: list[str] = field(default_factory=list)
    children: dict[int, "Branch"] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return len(self.labels) + sum(child.size for child in self.children.values())


def outline(taxonomy: Taxonomy, labels: Sequence[str]) -> Branch:
    """Each class under its longest lineage. Concepts with a single child are left out."""
    tree = Branch(taxonomy.nodes[0])
    for label, lineage in zip(labels, taxonomy.lineages(), strict=True):
        branch = tree
        for node in lineage[1:]:
            branch = branch.children.setdefault(node, Branch(taxonomy.nodes[node]))
        branch.labels.append(label)
    return _pruned(tree)


def _pruned(branch: Branch) -> Branch:
    while len(branch.children) == 1 and not branch.labels:
        (branch,) = branch.children.values()
    children = {node: _pruned(child) for node, child in sorted(branch.children.items())}
    return Branch(branch.name, branch.labels, children)
