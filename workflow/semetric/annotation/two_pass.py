"""2PKNN (Verma and Jawahar): every label sends its nearest images, and each of those votes."""

from collections.abc import Iterator, Sequence

import numpy as np

from semetric.annotation.annotator import Annotator
from semetric.annotation.corpus import Images
from semetric.annotation.settings import Setting
from semetric.annotation.votes import neighbourhood_votes

CURVE_VOTERS = (5, 10, 20, 30, 50, 100, 200)


class TwoPass(Annotator):
    sizes = (1, 2, 3, 4, 6, 8)
    bandwidths = (6.0, 9.0, 13.0, 18.0, 25.0, 35.0)

    def block_scores(self, images: Images, settings: Sequence[Setting]) -> Iterator[np.ndarray]:
        return iter(neighbourhood_votes(self.corpus, self.metric(images), settings, relative=True))

    def by_voters(self, chosen: Setting) -> dict[int, Setting]:
        return {count: chosen._replace(voters=count) for count in CURVE_VOTERS}
