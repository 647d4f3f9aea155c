"""Images with no model, in groups that a person can name at once."""

from collections.abc import Sequence

from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.learners.look import Look
from semetric.tasks.default_features import default_features
from semetric.tasks.review.batch import Request, drawn
from semetric.tasks.review.grouping import largest_groups
from semetric.tasks.review.records import LABEL, Answer, Choice, Group, Question, Review


def review_unlabelled(request: Request, networks: Sequence[str], limit: int) -> Review:
    """Past the `limit` it is a random choice. A table's labels are offered, but decide nothing."""
    every = request.images()
    descriptors = [Descriptor(name, imported=True) for name in request.embeddings]
    names = default_features("classification", limit)[0]
    descriptors = descriptors or list(map(Descriptor.named, names))
    images, batch, notices = request.described(drawn(every, limit), Describers(), descriptors)
    cases = list(map(request.case, images))
    for case, image in zip(cases, images, strict=True):
        case.answers = [Answer("", [Choice(image.label)] * bool(image.label), image.label)]
    vectors = batch.of(descriptors)
    looks = Look.of(vectors)(vectors)
    groups = [Group([cases[row] for row in rows]) for rows in largest_groups(looks)]
    question = Question(LABEL, list(map(Choice, sorted({i.label for i in every} - {""}))))
    left_out = max(len(every) - limit, 0)
    return Review("unlabelled", groups, [question], notices, left_out=left_out)
