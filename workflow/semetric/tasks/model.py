"""The model that users hold: a classifier, a tagger or both, and the way from images to them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from semetric.describing.describing import Batch, Images, Vectors
from semetric.errors import InputError, named, warn
from semetric.model.answers import Prediction
from semetric.model.formats.file import model_content, read_model
from semetric.model.parts import Parts
from semetric.storage.hdf5 import Header, read_header, write_content
from semetric.tasks.collections import Collection, Roles, read_rows
from semetric.tasks.drift import strangeness_notices
from semetric.tasks.facts import Facts, facts
from semetric.tasks.predicting import predictions

if TYPE_CHECKING:  # pandas and numba take a while to import, and a plain answer needs neither
    import pandas as pd

    from semetric.dataset.data import Given

Networks = Mapping[str, str | os.PathLike] | str | os.PathLike


def load_model(path: str | os.PathLike, *, networks: Networks | None = None) -> "Model":
    """Open a model that `fit`, `update` or the workflow wrote, in any release.

    Parameters
    ----------
    path : the model's file.
    networks : folders with local copies of its pretrained networks, by feature name. For a model
        with one network, the folder alone will do. Default: as the model was trained.
    """
    model = Model(**vars(read_model(os.fspath(path))))
    model.describers.networks = by_feature(networks, network_names(model))
    return model


def network_names(*models: Parts) -> list[str]:
    """The names under which local copies of these models' networks can be given."""
    return list(dict.fromkeys(d.family for model in models for d in model.descriptors if d.model))


def by_feature(networks: Networks | None, features: list[str]) -> dict[str, str]:
    features = list(dict.fromkeys(features))
    if isinstance(networks, str | os.PathLike):
        if len(features) != 1:
            raise InputError(
                f"say which network this is. The model has: {named(features) or 'none'}"
            )
        networks = {features[0]: networks}
    if unknown := [name for name in networks or {} if name not in features]:
        raise InputError(
            f"no network is called {named(unknown)}. In use: {named(features) or 'none'}"
        )
    return {name: os.fspath(folder) for name, folder in (networks or {}).items()}


def require_replaceable(path: str) -> None:
    """A model may take the place of another, but not of a file that is something else."""
    if os.path.exists(path) and (os.path.isdir(path) or os.path.getsize(path)):
        try:
            is_model = read_header(path).kind == "model"
        except InputError:
            is_model = False
        if not is_model:
            raise InputError(f"{path} exists and is no model that can be read. Name another file")


class Model(Parts):
    """A classifier, a tagger or both. Get one from `fit` or `load_model`.

    Wherever a method takes `images`, they are paths, folders, uint8 arrays or PIL images, one or
    several, or a table of them: a file or a DataFrame. `embeddings` gives the vectors of
    `imported_features` by name: an array with a row per image, or a file with ids. `columns` says
    which of a table's columns is which, as for `fit`. By default the model remembers that.

    Attributes
    ----------
    classes : the labels that it can answer with: its classes or, for a tagger alone, its keywords.
    imported_features : the features that cannot be computed from images.
    changes : after `update`, a sentence for each kind of change.
    """

    def predict(
        self,
        images: "Images | pd.DataFrame | Batch" = (),
        *,
        embeddings: Vectors | None = None,
        backoff: float | None = None,
        neighbours: int = 3,
        only: Sequence[str] | str = (),
        precision: float | None = None,
        mix: str = "training",
        columns: Roles = None,
    ) -> list[Prediction]:
        """An answer for each image. It warns where the images as a whole are clearly strange.

        Parameters
        ----------
        images, embeddings, columns : see `Model`.
        backoff : the accuracy in percent that `concept` aims for. Default: as it was trained, 90.
        neighbours : how many look-alike training images to list.
        only : the classes or concepts that can occur. The chances are renormalised to them.
        precision : the percentage of `accepted` answers, and of `keywords`, that should be right.
            Default: no answer is marked, and the keywords are those with the best F1.
        mix : with "training", an answer depends on its image alone. "batch" estimates how common
            each class is among these images, and answers by that.
        """

        def batches() -> Iterator[Batch]:
            yield read_rows(self, images, embeddings, columns)[0]

        found = predictions(self, batches(), backoff, neighbours, only, precision, mix)
        answers = [answer for _, answer in found]
        warn(*strangeness_notices(self, (answer.novelty for answer in answers)))
        return answers

    def count(
        self,
        images: "Images | pd.DataFrame | Batch" = (),
        *,
        embeddings: Vectors | None = None,
        checked: "Given | None" = None,
        by: str = "label",
        columns: Roles = None,
    ) -> "pd.DataFrame":
        """How many of the images are of each class: count, and its 95% interval from low to high.

        The counts come from the batch's own estimated mix, and the rows are indexed by label.

        Parameters
        ----------
        images, embeddings, columns : see `Model`.
        checked : a table with `path` or `id`, and the true `label`, for a random sample of the
            images. It corrects the counts. The result's `attrs` then have the `accuracy` on this
            batch, with `accuracy_low` and `accuracy_high`.
        by : "concept" gives a row for each broader concept instead, with all that lies below it.
        """
        from semetric.tasks.counting import count

        def batches() -> Iterator[tuple[Batch, list[str]]]:
            yield read_rows(self, images, embeddings, columns)

        return count(self, batches(), checked, by)

    def predict_proba(
        self, images: "Images | pd.DataFrame | Batch" = (), *, embeddings: Vectors | None = None
    ) -> "pd.DataFrame":
        """A row per image, under its path or position, with the chance of each of `classes`.

        Parameters
        ----------
        images, embeddings : see `Model`.
        """
        import pandas as pd

        batch = read_rows(self, images, embeddings)[0]
        is_numbered = batch.names == list(map(str, range(len(batch))))
        return pd.DataFrame(
            self.probabilities(batch), None if is_numbered else batch.names, self.classes, float
        )

    def embed(
        self, images: "Images | pd.DataFrame | Batch" = (), *, embeddings: Vectors | None = None
    ) -> np.ndarray:
        """A row per image, whose inner products rank by meaning. Any vector store can hold them.

        For a classifier, the inner product is the `lcs` similarity to expect between two images'
        classes. For a tagger it is the cosine between their keywords' chances.

        Parameters
        ----------
        images, embeddings : see `Model`.
        """
        batch = read_rows(self, images, embeddings)[0]
        return self.parts[0].meanings(self.probabilities(batch))

    def search(
        self,
        queries: Images | Vectors = (),
        collection: "Collection | None" = None,
        top: int = 10,
        *,
        by: str = "meaning",
        embeddings: Vectors | None = None,
        columns: Roles = None,
    ) -> "pd.DataFrame":
        """The best images for each query: the columns query, rank, id, path, label and score.

        Parameters
        ----------
        queries : images, ids of images in the collection, concepts of the taxonomy or, with an
            image-text model, phrases. Or imported vectors by feature name.
        collection : images, a folder, a manifest, a DataFrame, imported vectors by feature name, or
            what `embed` returned. It is described once for all queries. Default: the training
            images.
        top : results for each query.
        by : "meaning" or "look".
        embeddings : the collection's imported vectors. With no collection or no queries, they are
            the queries'.
        columns : the collection's. See `Model`.
        """
        from semetric.tasks.searching import search

        return search(self, queries, collection, top, by, embeddings, columns)

    def audit(self, *, field: str | None = None) -> "pd.DataFrame":
        """Every training image, the likeliest mislabelled first, judged by the other images.

        The columns are id, label, suggested, suspicion (0 to 1), flagged, reason and path. For a
        tagger alone, label and suggested hold keywords, joined by |.

        Parameters
        ----------
        field : one of the model's fields, whose values to judge in place of the labels.
        """
        from semetric.tasks.auditing import audit

        if field is not None and field not in self.fields:
            known = named(list(self.fields)) or "none"
            raise InputError(f"the model has no field {field!r}. Its fields: {known}")
        return audit(self.parts[0] if field is None else self.fields[field])

    def evaluate(
        self,
        data: "Given",
        *,
        embeddings: Vectors | None = None,
        by: str | None = None,
        skip_unreadable: bool = False,
        columns: Roles = None,
    ) -> "pd.Series | pd.DataFrame":
        """The workflow's scores on labelled images, as a Series, with 95% intervals.

        It warns of labels that the model lacks, and of images that it was trained on.

        Parameters
        ----------
        data : a folder, a manifest or a DataFrame. If it marks a test split, that alone is used.
        embeddings : imported vectors by feature name: a file, or an array in the DataFrame's order.
        by : "label" gives a DataFrame with a row per class or keyword instead.
        skip_unreadable : leave out images that cannot be read, with a warning.
        columns : see `Model`.
        """
        from semetric.tasks.evaluating import evaluate

        return evaluate(self, data, embeddings, by, skip_unreadable, columns)

    def compare(
        self,
        other: "Model | str | os.PathLike",
        data: "Given",
        *,
        embeddings: Vectors | None = None,
        by: str | None = None,
        skip_unreadable: bool = False,
        columns: Roles = None,
    ) -> "pd.DataFrame":
        """A row per score: this model's, the other's, and their difference from low to high.

        Both answer the same images, so the 95% interval of the difference is a paired one. The
        result's `attrs` name the classes or keywords that clearly `gained` and `lost`.

        Parameters
        ----------
        other : a model, or its file.
        data, embeddings, skip_unreadable, columns : as for `evaluate`.
        by : "label" gives a row per class, with its recall, or per keyword, with its F1.
        """
        from semetric.tasks.comparing import compare

        rival = other if isinstance(other, Model) else load_model(other)
        return compare(self, rival, data, embeddings, by, skip_unreadable, columns)

    def update(
        self,
        data: "Given | None" = None,
        *,
        embeddings: Vectors | None = None,
        remove: Iterable[str | os.PathLike] | str = (),
        taxonomy: str | os.PathLike | None = None,
        skip_unreadable: bool = False,
        replace: bool = False,
        rename: Mapping[str, str] | None = None,
        columns: Roles = None,
        adapt: bool = False,
    ) -> "Model":
        """A new model, by the same method, that has also learned from `data`. This one stays.

        Only images that the model has not seen are described, and the old ones are not needed.

        Parameters
        ----------
        data : a folder, a manifest or a DataFrame with new images, corrected labels or new classes.
            Rows marked in a `remove` column leave the model, and a test split is left out.
        embeddings : imported vectors by feature name: a file, or an array in the DataFrame's order.
        remove : ids, paths or folders of further training images to take out.
        taxonomy : a file, or "flat", to replace the model's taxonomy with.
        skip_unreadable : leave out new images that cannot be read, with a warning.
        replace : take a new picture at a training image's path for its replacement, however unlike
            they are.
        rename : new names by old ones, for classes, keywords, concepts and the values of fields.
            Two names to one is a merge. A key "COLUMN:OLD" renames in that column alone.
        columns : as for `fit`. Default: those that the model's data were read with.
        adapt : adapt the network again, to all the images, which must be readable. Default: an
            adapted network keeps its weights.
        """
        from semetric.tasks.updating import update

        given = data, embeddings, remove, taxonomy, skip_unreadable
        new = update(self, *given, replace=replace, rename=rename, columns=columns, adapt=adapt)
        return Model(**vars(new))

    def info(self) -> Facts:
        """Its classes or keywords, features, method, expected scores and versions, by name.

        The learning curve is measured on the first call, which can take some seconds.
        """
        return deepcopy(self._facts)

    @cached_property
    def _facts(self) -> Facts:
        return facts(self)

    def save(self, path: str | os.PathLike) -> None:
        """Write one file, whole or not at all.

        Parameters
        ----------
        path : a new file, or a model to replace.
        """
        require_replaceable(path := os.fspath(path))
        content = model_content(self, path)
        write_content(path, Header("model"), content, compress=True)
