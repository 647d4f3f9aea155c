"""A checked config. schemas/config.schema.yaml describes each key, and has the defaults."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import TypeVar

from semetric.annotation.settings import Lsdm, TaggerRecipe
from semetric.classification.recipe import Optimiser, Recipe
from semetric.descriptors.describer import Descriptor
from semetric.grid import AnnotationGrid, Grid
from semetric.registry import Settings

Part = TypeVar("Part")


@dataclass(frozen=True)
class Archive:
    source: str
    checksum: str
    inner: str | None = None


@dataclass(frozen=True)
class Dataset:
    test_fraction: float
    skip_unreadable: bool
    images: str | None = None
    manifest: str | None = None
    lear: str | None = None
    archive: Archive | None = None
    classes: list[str] | None = None
    columns: dict[str, str] = field(default_factory=dict)
    ranks: list[str] = field(default_factory=list)
    concepts: str | None = None
    within: str | None = None
    ic: str | None = None
    taxonomy: str | None = None
    descriptions: str | None = None
    embeddings: dict[str, str] = field(default_factory=dict)
    published: str | None = None
    note: str = ""

    @property
    def taxonomy_keys(self) -> dict[str, str | None]:
        return {key: getattr(self, key) for key in ("taxonomy", "concepts", "within", "ic")}


@dataclass(frozen=True)
class Classification(Grid):
    pca: int
    balance: str
    unknowns: list[str]
    focus: list[str]
    training: Optimiser

    @property
    def grid(self) -> Grid:
        return _part(self, Grid)

    @property
    def recipe(self) -> Recipe:
        """What all runs share."""
        return Recipe(
            decision=self.decision,
            pca=self.pca,
            training=self.training,
            backoff=self.backoff,
            balance=self.balance,
        )


@dataclass(frozen=True)
class Annotation(AnnotationGrid):
    root: bool
    k1: int
    ratio: int
    subsample: float
    label_shards: int
    lsdm: Lsdm

    @property
    def grid(self) -> AnnotationGrid:
        return _part(self, AnnotationGrid)

    @property
    def recipe(self) -> TaggerRecipe:
        return _part(self, TaggerRecipe)


@dataclass(frozen=True)
class Config:
    output: str
    shard_size: int
    descriptors: dict[str, Settings]
    datasets: dict[str, Dataset]
    text_networks: list[str]  # the features in use whose network reads text
    text: str  # as YAML with every default, to run it again from
    classification: Classification | None = None
    annotation: Annotation | None = None

    def sections(self, dataset: str) -> dict[str, Classification | Annotation]:
        """Those that use the dataset, by task."""
        every = {"classification": self.classification, "annotation": self.annotation}
        return {task: s for task, s in every.items() if s and dataset in s.datasets}

    @property
    def used_datasets(self) -> list[str]:
        return list(filter(self.sections, self.datasets))

    @property
    def reads_text(self) -> bool:
        """Whether an image-text model classifies, so that a class needs no image."""
        return bool(self.classification and self.classification.text_features)

    def features(self, dataset: str) -> list[str]:
        """With each fused one as its parts."""
        named = (name for section in self.sections(dataset).values() for name in section.features)
        return list(dict.fromkeys(part for name in named for part in name.split("+")))

    def descriptor(self, feature: str) -> Descriptor:
        return Descriptor.named(feature, self.descriptors.get(feature))


def plain_network(descriptor: Descriptor, among: Iterable[Descriptor]) -> Descriptor | None:
    """The first that is the same network at the same size, frozen and no by-product."""
    plain = (d for d in among if d.model and not d.is_by_product and not d.needs_adapting)
    return next(
        (d for d in plain if (d.model, d.size) == (descriptor.model, descriptor.size)), None
    )


def _part(section: object, kind: type[Part]) -> Part:
    names = (entry.name for entry in fields(kind))  # type: ignore[arg-type]
    return kind(**{name: getattr(section, name) for name in names if hasattr(section, name)})
