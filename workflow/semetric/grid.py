"""The runs that a config asks for, and the controls that show whether semantics helped."""

from itertools import product
from typing import Any, NamedTuple

from semetric.registry import METHODS

NO_MEASURE = "none"
SHUFFLED = "shuffled-"
OWN_K = "own"


class Run(NamedTuple):
    dataset: str
    feature: str
    method: str
    measure: str
    k: str
    seed: str

    @classmethod
    def of(cls, parameters: dict[str, Any]) -> "Run":
        return cls(*(parameters[name] for name in cls._fields))

    @property
    def name(self) -> str:
        """As in the paper's tables: "snca (lcs)"."""
        shown = METHODS[self.method].measure == "each"
        return f"{self.method} ({self.measure})" if shown else self.method

    @property
    def setting(self) -> str:
        return self.feature if self.k == OWN_K else f"{self.feature}, k = {self.k}"


def runs(section: dict[str, Any]) -> list[Run]:
    grid = []
    for dataset, feature, name in product(
        *(section[k] for k in ("datasets", "features", "methods"))
    ):
        method = METHODS[name]
        measures = section["measures"] if method.measure == "each" else [method.measure]
        ks = section["k"] if method.takes_k else [OWN_K]
        for measure, k, seed in product(measures, ks, section["seeds"]):
            grid.append(Run(dataset, feature, name, measure, str(k), str(seed)))
    return grid


def controls(run: Run, section: dict[str, Any]) -> dict[str, Run]:
    """The runs to compare this one with, by what they are called."""
    if run.measure == NO_MEASURE or not section["controls"]:
        return {}
    plain = run._replace(method=METHODS[run.method].plain or run.method, measure=NO_MEASURE)
    shuffled = {"shuffled": run._replace(measure=SHUFFLED + run.measure)}
    return {"no semantics": plain} | (shuffled if run.measure in section["controls"] else {})


def runs_and_controls(section: dict[str, Any]) -> list[Run]:
    grid = runs(section)
    return list(
        dict.fromkeys([*grid, *(c for run in grid for c in controls(run, section).values())])
    )
