"""Learn what "near" means between images, from their pixels and from what their labels mean."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from semetric.bundle import SNAKEFILE
    from semetric.descriptors.gist import gist
    from semetric.errors import InputError, InputWarning
    from semetric.estimators import LMNN, AutoClassifier, AutoTagger, SemanticEmbedding, SemanticNCA
    from semetric.tasks.duplicates import duplicates
    from semetric.tasks.fitting import fit
    from semetric.tasks.model import load_model
    from semetric.tasks.vectors import describe
    from semetric.taxonomy.graph import Taxonomy

__version__ = "0.4.0"
__all__ = [
    "LMNN",
    "SNAKEFILE",
    "AutoClassifier",
    "AutoTagger",
    "InputError",
    "InputWarning",
    "SemanticEmbedding",
    "SemanticNCA",
    "Taxonomy",
    "describe",
    "duplicates",
    "fit",
    "gist",
    "load_model",
]

# Imported on first use: a grid has hundreds of jobs, and most need none of these.
_HOMES = {
    "LMNN": "estimators",
    "SNAKEFILE": "bundle",
    "AutoClassifier": "estimators",
    "AutoTagger": "estimators",
    "InputError": "errors",
    "InputWarning": "errors",
    "SemanticEmbedding": "estimators",
    "SemanticNCA": "estimators",
    "Taxonomy": "taxonomy.graph",
    "describe": "tasks.vectors",
    "duplicates": "tasks.duplicates",
    "fit": "tasks.fitting",
    "gist": "descriptors.gist",
    "load_model": "tasks.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'semetric' has no attribute {name!r}")
    return getattr(import_module(f"semetric.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
