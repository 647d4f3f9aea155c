"""Encode the classes' names, if the feature's network reads text."""

from semetric.model.classes import Classes
from semetric.model.label_texts import LabelText
from semetric.stages.descriptors.artifacts import Network


def run(classes: Classes, network: Network, *, feature: str) -> LabelText:
    return LabelText.of(feature, network.folder, classes.prompts)
