"""The learners as scikit-learn estimators."""

from semetric.estimators.auto import AutoClassifier
from semetric.estimators.embedding import SemanticEmbedding
from semetric.estimators.linear import LMNN, SemanticNCA

__all__ = ["LMNN", "AutoClassifier", "SemanticEmbedding", "SemanticNCA"]
