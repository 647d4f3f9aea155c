"""From `features`, `effort`, `size` and `networks` to descriptors that are ready to describe."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from semetric.dataset.data import Data
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.descriptors.dinov2.weights import SMALL, architecture_of
from semetric.descriptors.networks import require_deep
from semetric.errors import InputError, named, warn
from semetric.storage.networks import fetch_network
from semetric.tasks.default_features import (
    PLAIN_FEATURES,
    RIVALS,
    default_descriptors,
    require_effort,
)
from semetric.tasks.features import descriptors_named, ready, split_names
from semetric.tasks.model import Networks, by_feature

log = logging.getLogger("semetric")


@dataclass(frozen=True)
class WantedFeatures:
    by_task: list[list[Descriptor]]
    effort: str = ""  # empty where nothing is to be chosen
    to_adapt: Descriptor | None = None  # one that the user named
    networks: dict[str, str] = field(default_factory=dict)  # local copies of the candidates


def wanted_features(
    describers: Describers,
    data: Data,
    tasks: Sequence[str],
    features: str | Sequence[str] | None = None,
    effort: str = "normal",
    size: int | None = None,
    networks: Networks | None = None,
) -> WantedFeatures:
    """Features that the user names, imports or gives a network for are taken as they are."""
    require_effort(effort)
    if features is None and isinstance(networks, str | os.PathLike):
        networks = {"dinov2": networks}
    if features is None and not data.embeddings and _are_copies(networks, effort):
        local = by_feature(networks, ["dinov2", *RIVALS])
        if parts := default_descriptors(describers, effort, size, local):
            log.info("effort %s weighs %s", effort, ", ".join(part.name for part in parts))
            return WantedFeatures([parts] * len(tasks), effort, None, local)
        plain = [PLAIN_FEATURES[task] for task in tasks]
        for task, names in zip(tasks, plain, strict=True):
            log.info("features for %s: %s", task, "+".join(names))
        return WantedFeatures([list(map(Descriptor.named, names)) for names in plain])

    own = networks if isinstance(networks, dict) else {}
    names = [*data.embeddings, *own] if features is None else split_names(features)
    if effort != "normal":
        warn(f"effort {effort} does nothing here: it chooses features, and these are given")
    parts = _named(describers, data, names, size, networks)
    log.info("features for %s: %s", " and ".join(tasks), "+".join(part.name for part in parts))
    for name, found in data.embeddings.items():
        log.info("%s: %d dimensions", name, found.vectors.shape[1])
    frozen = [part for part in parts if not part.needs_adapting]
    return WantedFeatures(
        [frozen] * len(tasks), "", next((p for p in parts if p not in frozen), None)
    )


def _are_copies(networks: Networks | None, effort: str) -> bool:
    """Whether they are the networks that the effort would fetch, and so name no feature."""
    if not isinstance(networks, dict) or not networks:
        return True
    if effort == "best":
        return networks.keys() <= {"dinov2", *RIVALS}
    folder = networks.keys() == {"dinov2"} and fetch_network(os.fspath(networks["dinov2"])).folder
    return bool(folder and architecture_of(folder) == SMALL)


def _named(
    describers: Describers,
    data: Data,
    names: list[str],
    size: int | None,
    networks: Networks | None,
) -> list[Descriptor]:
    computed = [Descriptor.named(name) for name in names if name not in data.embeddings]
    if any(part.needs_adapting for part in computed):
        require_deep("the feature dinov2-adapted")
        names = names if "dinov2" in names else ["dinov2", *names]  # the audit needs it frozen
    pretrained = [part.family for part in computed if part.model]
    parts = descriptors_named(names, data.embeddings, by_feature(networks, pretrained), size)
    if unused := [name for name in data.embeddings if name not in names]:
        raise InputError(f"the embeddings {named(unused)} are not among the features")
    if size and not pretrained:
        raise InputError(f"size is for pretrained networks, and {'+'.join(names)} has none")
    try:
        return ready(describers, parts)
    except InputError as error:
        raise InputError(f"{error}\n--features color+gist needs no network") from None
