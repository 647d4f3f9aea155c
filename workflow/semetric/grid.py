"""The runs that a config asks for, and the controls that show whether semantics helped."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from semetric.registry import METHODS

NO_MEASURE = "none"
SHUFFLED = "shuffled-"
TEXTLESS = "textless-"
OWN_K = "own"
BASELINE = "2pknn"  # the annotator that the others' gains are measured from


class Run(NamedTuple):
    dataset: str
    feature: str
    method: str
    measure: str
    k: str
    seed: str

    @property
    def name(self) -> str:
        """As in the paper's tables: "snca (lcs)"."""
        shown = METHODS[self.method].measure == "each"
        return f"{self.method} ({self.measure})" if shown else self.method

    @property
    def setting(self) -> str:
        return self.feature if self.k == OWN_K else f"{self.feature}, k = {self.k}"


class AnnotationRun(NamedTuple):
    dataset: str
    method: str
    seed: str


@dataclass(frozen=True)
class Grid:
    """The axes of a classification experiment."""

    datasets: list[str]
    features: list[str]
    methods: list[str]
    measures: list[str]
    k: list[int]
    seeds: list[int]
    controls: list[str]
    backoff: float
    decision: str
    text_features: list[str]  # those with an image-text model

    def runs(self) -> list[Run]:
        runs = []
        for dataset, feature, name in product(self.datasets, self.features, self.methods):
            method = METHODS[name]
            measures = self.measures if method.measure == "each" else [method.measure]
            ks = list(map(str, self.k)) if method.takes_k else [OWN_K]
            for measure, k, seed in product(measures, ks, self.seeds):
                runs.append(Run(dataset, feature, name, measure, k, str(seed)))
        return runs

    def controls_of(self, run: Run) -> dict[str, Run]:
        """The runs to compare this one with, by what they are called."""
        if run.measure == NO_MEASURE or not self.controls:
            return {}
        method = METHODS[run.method]
        # Where the decision weighs costs, even `nca` sees the taxonomy.
        weighs_costs = self.decision in ("least-cost", "balanced")
        plain = run.method if not method.plain else "snca" if weighs_costs else method.plain
        found = {"no semantics": run._replace(method=plain, measure=NO_MEASURE)}
        if run.measure in self.controls:
            found["shuffled"] = run._replace(measure=SHUFFLED + run.measure)
        if method.adapts and run.feature in self.text_features:
            found["no text"] = run._replace(measure=TEXTLESS + run.measure)
        return found

    def runs_and_controls(self) -> list[Run]:
        runs = self.runs()
        controls = (control for run in runs for control in self.controls_of(run).values())
        return list(dict.fromkeys([*runs, *controls]))

    def over_seeds(self, dataset: str) -> list[list[Run]]:
        """The dataset's runs, those that differ only in their seed together."""
        first = (r for r in self.runs() if (r.dataset, r.seed) == (dataset, str(self.seeds[0])))
        return [[run._replace(seed=str(seed)) for seed in self.seeds] for run in first]


@dataclass(frozen=True)
class AnnotationGrid:
    datasets: list[str]
    features: list[str]
    methods: list[str]
    seeds: list[int]

    def runs(self) -> list[AnnotationRun]:
        axes = self.datasets, self.methods, map(str, self.seeds)
        return [AnnotationRun(*run) for run in product(*axes)]


@dataclass(frozen=True)
class Remarks:
    """What tables and the report say about a dataset."""

    note: str = ""
    published: str | None = None
    estimated: bool = False  # it has no test images

    @property
    def caption(self) -> str:
        estimates = (
            "The scores are left-out estimates, from the training images that settings were "
            "chosen on, so they run a little high."
        )
        return f"{self.note} {estimates * self.estimated}".strip()
