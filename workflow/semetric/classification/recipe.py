"""How a classifier is made."""

from dataclasses import dataclass, field, replace

from semetric.grid import OWN_K, Run
from semetric.registry import METHODS


@dataclass(frozen=True)
class Optimiser:
    """What the NCA family and LMNN take from the user."""

    alpha: float = 3.0
    max_iter: int = 50
    solver: str = "auto"


@dataclass(frozen=True)
class Recipe:
    """The fields are those of a config's `classification` section, for one run."""

    method: str = "auto"
    measure: str = "lcs"
    k: int | None = None  # None for a method that chooses its own
    decision: str = "balanced"
    pca: int = 80
    training: Optimiser = field(default_factory=Optimiser)
    backoff: float = 90
    balance: str = "auto"
    seed: int = 0

    def for_run(self, run: Run) -> "Recipe":
        method = METHODS[run.method]
        follows = method.adapts and self.decision == "least-cost"
        return replace(
            self,
            method=run.method,
            measure=run.measure,
            k=None if run.k == OWN_K else int(run.k),
            decision=self.decision if follows else method.decision or self.decision,
            training=self.training if method.trains else Optimiser(),
            seed=int(run.seed),
        )

    def run(self, dataset: str, feature: str) -> Run:
        return Run(
            dataset, feature, self.method, self.measure, str(self.k or OWN_K), str(self.seed)
        )
