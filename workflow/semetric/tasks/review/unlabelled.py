"""Images with no model, in groups that a person can name at once."""

from collections.abc import Mapping, Sequence

import pandas as pd

from semetric.describing.describing import Describers
from semetric.learners.look import Look
from semetric.tasks.default_features import PLAIN_FEATURES, default_descriptors
from semetric.tasks.features import descriptors_named, ready, with_all_codebooks
from semetric.tasks.review.batch import Request, copies_among, drawn
from semetric.tasks.review.grouping import in_groups, largest_groups
from semetric.tasks.review.records import LABEL, Answer, Choice, Question, Review


def review_unlabelled(
    request: Request, features: Sequence[str], networks: Mapping[str, str], limit: int
) -> Review:
    """Past the `limit` it is a random choice. A table's labels are offered, but decide nothing."""
    every, describers = request.images(), Describers()
    images, names = drawn(every, limit), list(features or request.embeddings)
    # All of `fit`'s default parts are described, so that it finds them in the cache.
    descriptors = [] if names else default_descriptors(describers, networks=networks)
    used = descriptors[:1]
    if not descriptors:
        names = names or PLAIN_FEATURES["classification"]
        named = ready(describers, descriptors_named(names, request.embeddings, networks, None))
        table = pd.DataFrame({"path": [image.path for image in images]})
        used = descriptors = with_all_codebooks(named, table, skip=True)
    images, batch, notices = request.described(images, describers, descriptors)
    cases = list(map(request.case, images))
    for case, image in zip(cases, images, strict=True):
        case.answers = [Answer("", [Choice(image.label)] if image.label else [], image.label)]
    looks = Look.of(vectors := batch.of(used))(vectors)
    groups = in_groups(
        cases, copies_among(cases, looks, batch), lambda own: largest_groups(looks[own])
    )
    groups.sort(key=lambda group: -len(group.cases))
    question = Question(LABEL, list(map(Choice, sorted({image.label for image in every} - {""}))))
    return Review("unlabelled", groups, [question], notices, left_out=max(len(every) - limit, 0))
