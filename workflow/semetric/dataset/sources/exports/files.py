"""The files that an export means. It rarely says where they are, and may drop their extension."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePath

from semetric.dataset.items import image_id, on_disk
from semetric.dataset.sources.text_table import TextTable
from semetric.dataset.sources.walking import LeftOut, images_under
from semetric.errors import InputError, named

URL = re.compile(r"[a-z][a-z0-9+]+://", re.IGNORECASE)


class Files:
    """The images in and below a table's folder."""

    def __init__(self, table: TextTable) -> None:
        self.table = table

    def find(self, names: Sequence[str], *otherwise: Iterable[Sequence[str]]) -> list[str]:
        """Each name as a path from the table's folder. One that is not found stays as it is.

        `otherwise` has further spellings of the whole column. The first that finds any file holds
        for all rows, so that a missing file is never taken for its namesake in another folder.
        """
        for spelt in (names, *(column for columns in otherwise for column in columns)):
            meant = {(name, short) for name, short in zip(names, spelt, strict=True) if short}
            if len({short for _, short in meant}) < len(meant):
                continue  # this spelling makes one name of two
            if found := self._found({short for _, short in meant}):
                return [found.get(short, name) for name, short in zip(names, spelt, strict=True)]
        return list(names)

    def _found(self, names: set[str]) -> dict[str, str]:
        names = {name for name in names if not URL.match(name)}
        for start in ("", "../images/"):  # the second is beside COCO's annotations/
            paths = {name: start + name.replace("\\", "/") for name in names}
            if found := {name: path for name, path in paths.items() if self._is_file(path)}:
                return found
        return {name: path for name in sorted(names) if (path := self._ending_in(name))}

    def _is_file(self, path: str) -> bool:
        return os.path.isfile(on_disk(os.path.join(self.table.folder, path)))

    def _ending_in(self, name: str) -> str:
        paths = self._by_ending.get(image_id(name).lstrip("/"), [])
        if len(paths) > 1:  # train.csv speaks of train/1.jpg, and not of test/1.jpg
            stem = PurePath(self.table.name).stem
            near = [path for path in paths if stem in PurePath(path).parent.parts]
            near = near or [path for path in paths if "/" not in path]
            if len(near) != 1:
                raise InputError(
                    f"{self.table.name}: {name!r} could be any of {named(sorted(paths), 4)}. "
                    "Move the table into the folder of the images that it means"
                )
            paths = near
        return paths[0] if paths else ""

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """Paths by each of their endings, with and without the extension."""
        paths: dict[str, list[str]] = defaultdict(list)
        if not os.path.isfile(self.table.name):  # a DataFrame has no folder to search
            return paths
        top = os.path.join(self.table.folder or ".", "")
        own_name = os.path.basename(image_id(os.path.abspath(top)))
        for found in images_under(top, LeftOut()):
            path = image_id(found.removeprefix(top))
            for spelt in {path, os.path.splitext(path)[0]}:
                parts = [own_name, *spelt.split("/")]
                for start in range(len(parts)):
                    paths["/".join(parts[start:])].append(path)
        return paths


def tails(names: Sequence[str]) -> Iterator[list[str]]:
    """The column again and again, each time without one more of the leading folders."""
    parts = [name.replace("\\", "/").strip("/").split("/") for name in names]
    for dropped in range(max(map(len, parts), default=0)):
        yield ["/".join(own[min(dropped, len(own) - 1) :]) for own in parts]
