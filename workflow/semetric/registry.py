"""Every descriptor, measure and method, by name. A new one is a new line here.

Entries name their code as "module:function" and load it on demand, so a job imports only what it
runs, and an edit to one entry's code reruns nothing of the others.
"""

from importlib import import_module
from typing import Any, NamedTuple

Settings = dict[str, str | int | list[int]]


class DescriptorEntry(NamedTuple):
    code: str
    distance: str = "l2"
    settings: Settings = {}  # noqa: RUF012
    reads_text: bool = False  # known of its network before that is fetched


class Method(NamedTuple):
    code: str
    on_pca: bool = True
    takes_k: bool = True
    measure: str = "none"  # "each" of the config's measures, a fixed one, or "none"
    trains: bool = False  # takes the config's `training` settings
    decision: str | None = None  # in place of the configured one
    plain: str | None = None  # the method that this one becomes without semantics
    adapts: bool = False  # reads label text, and tunes its decision on left-out images


class AnnotatorEntry(NamedTuple):
    code: str
    starts_from: str = "base"  # or lsdm's "global" metric, or that and a metric per "label"
    on_pairs: bool = False  # learns from pairs of semantic neighbours itself


NETWORK = DescriptorEntry(
    "descriptors.networks:load_network",
    "l2",
    {"model": "facebook/dinov2-small", "size": 224, "dtype": "auto"},
)
ADAPTED = NETWORK._replace(
    settings=NETWORK.settings | {"loss": "cross-entropy", "measure": "lcs", "epochs": 4}
)
LOSSES = ("cross-entropy", "nca", "snca", "graded-nca")

# With `words` in its settings a descriptor returns patches; with `model` it is a network,
# and with `loss` one that is adapted to the labels.
DESCRIPTORS = {
    "color": DescriptorEntry("descriptors.color:color", "l1"),
    "rgb": DescriptorEntry("descriptors.color:rgb", "l1"),
    "lab": DescriptorEntry("descriptors.color:lab", "l1"),
    "hsv": DescriptorEntry("descriptors.color:hsv", "l1"),
    "gist": DescriptorEntry("descriptors.gist:gist"),
    "sift": DescriptorEntry(
        "descriptors.patches:sift", "chi2", {"words": 1000, "step": 3, "cells": [3, 4, 6, 8]}
    ),
    "hue": DescriptorEntry(
        "descriptors.patches:hue", "chi2", {"words": 100, "step": 4, "cells": [2, 4]}
    ),
    "size": DescriptorEntry("descriptors.size:size"),
    "dinov2": NETWORK,
    "dinov2-inner": NETWORK._replace(settings=NETWORK.settings | {"blocks": [6, 8]}),
    "dinov2-centre": NETWORK._replace(settings=NETWORK.settings | {"region": "centre"}),
    "dinov2-adapted": ADAPTED,
    "dinov2-base": NETWORK._replace(settings=NETWORK.settings | {"model": "facebook/dinov2-base"}),
    "siglip": NETWORK._replace(
        settings=NETWORK.settings | {"model": "google/siglip-base-patch16-224"}, reads_text=True
    ),
}

MEASURES = {
    "path": "taxonomy.measures:path",
    "res": "taxonomy.measures:resnik",
    "lch": "taxonomy.measures:leacock_chodorow",
    "lcs": "taxonomy.measures:least_common_subsumer",
    "min-depth": "taxonomy.measures:inverse_min_depth",
}

METHODS = {
    "knn": Method("classification.linear:knn"),
    "nca": Method("classification.linear:snca", trains=True),
    "lmnn": Method("classification.linear:lmnn", trains=True),
    "snca": Method("classification.linear:snca", measure="each", trains=True, plain="nca"),
    "graded-nca": Method(
        "classification.linear:graded_nca", measure="each", trains=True, plain="nca"
    ),
    "semantic-linear": Method("classification.kernel:linear", on_pca=False, measure="each"),
    "semantic-kernel": Method("classification.kernel:kernel", on_pca=False, measure="each"),
    "probe": Method("classification.probe:probe", False, takes_k=False, decision="softmax"),
    "svm": Method("classification.svm:svm", False, takes_k=False, decision="softmax"),
    "auto": Method(
        "classification.auto:auto",
        False,
        takes_k=False,
        measure="lcs",
        decision="balanced",
        adapts=True,
    ),
}

ANNOTATORS = {
    "jec": AnnotatorEntry("annotation.jec:Jec"),
    "gs": AnnotatorEntry("annotation.group_sparse:GroupSparse", on_pairs=True),
    "tagprop-ml": AnnotatorEntry("annotation.tagprop:TagProp"),
    "tagprop-sigma-ml": AnnotatorEntry("annotation.tagprop:SigmaTagProp"),
    "2pknn": AnnotatorEntry("annotation.two_pass:TwoPass"),
    "2pknn-ml": AnnotatorEntry("annotation.large_margin:LearnedTwoPass", on_pairs=True),
    "lsdm-base": AnnotatorEntry("annotation.lsdm:GlobalControl"),
    "lsdm-global": AnnotatorEntry("annotation.lsdm:GlobalControl", starts_from="global"),
    "lsdm": AnnotatorEntry("annotation.lsdm:LabelSpecific", starts_from="label"),
    "probe": AnnotatorEntry("annotation.probe:Probe"),
    "auto": AnnotatorEntry("annotation.auto:Auto"),
}


def load(code: str) -> Any:
    module, name = code.split(":")
    return getattr(import_module(f"semetric.{module}"), name)
