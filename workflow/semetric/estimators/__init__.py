"""The learners as scikit-learn estimators."""

from semetric.estimators.auto import AutoClassifier
from semetric.estimators.embedding import SemanticEmbedding
from semetric.estimators.linear import LMNN, SemanticNCA
from semetric.estimators.tagging import AutoTagger

__all__ = ["LMNN", "AutoClassifier", "AutoTagger", "SemanticEmbedding", "SemanticNCA"]
