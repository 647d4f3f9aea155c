"""Every descriptor, measure and method, by name. A new one is a new line here.

Entries name their code as "module:function" and load it on demand, so a job imports only what it
runs, and an edit to one entry's code reruns nothing of the others.
"""

from importlib import import_module
from typing import Any, NamedTuple

Settings = dict[str, str | int | list[int]]


class Descriptor(NamedTuple):
    code: str
    distance: str = "l2"
    settings: Settings = {}  # noqa: RUF012


class Method(NamedTuple):
    code: str
    on_pca: bool = True
    takes_k: bool = True
    measure: str = "none"  # "each" of the config's measures, a fixed one, or "none"
    trains: bool = False  # takes the config's `training` settings
    decision: str | None = None  # in place of the configured one
    plain: str | None = None  # the method that this one becomes without semantics
    adapts: bool = False  # reads label text, and tunes its decision on left-out images


class Annotator(NamedTuple):
    code: str
    starts_from: str = "base"  # or lsdm's "global" metric, or that and a metric per "label"
    on_pairs: bool = False  # learns from pairs of semantic neighbours itself


NETWORK = Descriptor(
    "descriptors.deep:Network",
    "l2",
    {"model": "facebook/dinov2-small", "size": 224, "dtype": "auto"},
)

# With `words` in its settings a descriptor returns patches; with `model` it is a network.
DESCRIPTORS = {
    "color": Descriptor("descriptors.color:color", "l1"),
    "rgb": Descriptor("descriptors.color:rgb", "l1"),
    "lab": Descriptor("descriptors.color:lab", "l1"),
    "hsv": Descriptor("descriptors.color:hsv", "l1"),
    "gist": Descriptor("descriptors.gist:gist"),
    "sift": Descriptor(
        "descriptors.patches:sift", "chi2", {"words": 1000, "step": 3, "cells": [3, 4, 6, 8]}
    ),
    "hue": Descriptor(
        "descriptors.patches:hue", "chi2", {"words": 100, "step": 4, "cells": [2, 4]}
    ),
    "dinov2": NETWORK,
    "siglip": NETWORK._replace(
        settings=NETWORK.settings | {"model": "google/siglip-base-patch16-224"}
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
    "jec": Annotator("annotation.jec:Jec"),
    "gs": Annotator("annotation.group_sparse:GroupSparse", on_pairs=True),
    "tagprop-ml": Annotator("annotation.tagprop:TagProp"),
    "tagprop-sigma-ml": Annotator("annotation.tagprop:SigmaTagProp"),
    "2pknn": Annotator("annotation.two_pass:TwoPass"),
    "2pknn-ml": Annotator("annotation.large_margin:LearnedTwoPass", on_pairs=True),
    "lsdm-base": Annotator("annotation.lsdm:GlobalControl"),
    "lsdm-global": Annotator("annotation.lsdm:GlobalControl", starts_from="global"),
    "lsdm": Annotator("annotation.lsdm:LabelSpecific", starts_from="label"),
    "probe": Annotator("annotation.probe:Probe"),
    "auto": Annotator("annotation.auto:Auto"),
}


def load(code: str) -> Any:
    module, name = code.split(":")
    return getattr(import_module(f"semetric.{module}"), name)
