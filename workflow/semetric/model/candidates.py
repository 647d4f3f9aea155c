"""The features that a fit compared before it chose."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    features: str  # as in "dinov2+color"
    score: float  # in percent, on left-out images
    seconds: float  # what it takes to describe the training images with them
    chosen: bool = False
