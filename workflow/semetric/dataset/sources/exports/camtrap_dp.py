"""Camtrap DP: `media.csv` lists the files, and `observations.csv` says what is in them."""

import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import compress

from semetric.dataset.items import notice
from semetric.dataset.sources.exports.files import URL, Files
from semetric.dataset.sources.text_table import TextTable, file_table
from semetric.dataset.table_options import TableOptions
from semetric.errors import InputError

MEDIA, OBSERVATIONS = {"mediaid", "filepath"}, {"observationtype"}
HEADERS = [MEDIA, OBSERVATIONS]
MISSING = {"", "NA", "NaN", "nan"}
WITHOUT_A_SPECIES = ("blank", "human", "vehicle")
LABEL_SOURCE = "'scientificName' (or else 'observationType')"
BOOKKEEPING = (
    *("mediaid", "eventid", "eventstart", "eventend", "timestamp", "filename", "filemediatype"),
    *("observationid", "observationlevel", "observationtype", "classificationmethod"),
)


def read(table: TextTable, options: TableOptions) -> TextTable:
    media = table if "filepath" in table else _beside(table, "media", MEDIA)
    if "observationtype" in table:
        observations = table
    elif os.path.exists(_sibling(table, "observations")):
        observations = _beside(table, "observations", OBSERVATIONS)
    else:
        observations = table.rows([])
    paths, kinds = media.texts("filepath"), media.texts("filemediatype")
    is_picture = [not kind or kind.lower().startswith("image") for kind in kinds]
    videos = [path for path, kept in zip(paths, is_picture, strict=True) if not kept]
    joined = _observed(media.rows(list(compress(range(len(media)), is_picture))), observations)
    # One deployment alone would leave no image to judge the model on.
    by_event = len({*joined.texts("deploymentid")}) < 2 and "eventid" in joined
    return (
        replace(joined, name=table.name, other_headings=list(observations.own))
        .translated("Camtrap DP")
        .taking("path", "filepath", _paths(joined, options.column("path", joined) or "filepath"))
        .taking("label", "scientificname", joined.cells("label"), LABEL_SOURCE)
        .taking("group", "eventid" if by_event else "deploymentid")
        .using(*BOOKKEEPING)
        .saying(*(f"left out {text}" for text in notice(videos, "file", "of video or sound")))
    )


def _observed(media: TextTable, observations: TextTable) -> TextTable:
    """A row for each thing that a person saw in a picture, or one that says why there is none."""
    theirs = {name: _values(observations, name) for name in observations.columns}
    kinds = _values(observations, "observationtype")
    species = zip(_values(observations, "scientificname"), kinds, strict=True)
    labels = [name or (kind if kind in WITHOUT_A_SPECIES else "") for name, kind in species]
    by_machine = [how.lower() == "machine" for how in observations.texts("classificationmethod")]
    own, of_event = _links(media, observations)
    pairs: list[tuple[int, int | None]] = []
    reasons, inherited = [], []
    for row, path in enumerate(media.texts("filepath")):
        # What a person saw in this very picture counts before what they said of its event.
        direct = [n for n in own[row] if not by_machine[n]]
        by_person = direct or [n for n in of_event[row] if not by_machine[n]]
        sightings = [n for n in by_person if kinds[n] != "blank"] or by_person
        if found := [n for n in sightings if labels[n]]:
            pairs += [(row, n) for n in found]
            reasons += [""] * len(found)
            inherited += [] if direct else [path]
        else:
            pairs.append((row, None))
            is_predicted = not by_person and (own[row] or of_event[row])
            reasons.append("classified by a machine alone" if is_predicted else "not identified")
    added = {name: cells for name, cells in theirs.items() if name not in media} | {"label": labels}
    cells = {name: ["" if n is None else added[name][n] for _, n in pairs] for name in added}
    doubt = "labelled by the event, though a single frame may not show the animal"
    joined = media.rows([row for row, _ in pairs]).with_columns(cells)
    return replace(joined.leaving_out(reasons), doubts=tuple(notice(inherited, "image", doubt)))


def _sibling(table: TextTable, stem: str) -> str:
    """Saved in the same form as the table or, failing that, as the standard has it."""
    paths = [
        os.path.join(table.folder, stem + s) for s in (os.path.splitext(table.name)[1], ".csv")
    ]
    return next(filter(os.path.isfile, paths), paths[-1])


def _beside(table: TextTable, stem: str, columns: set[str]) -> TextTable:
    if not os.path.exists(path := _sibling(table, stem)):
        raise InputError(f"{table.name}: these observations need Camtrap DP's {path} beside them")
    return file_table(path, lambda header: columns <= {*header}, " and ".join(sorted(columns)))


def _values(table: TextTable, column: str) -> list[str]:
    return ["" if cell in MISSING else cell for cell in table.texts(column)]


def _links(media: TextTable, observations: TextTable) -> tuple[dict[int, list[int]], ...]:
    """For each media file, the observations of it alone, and those of its event."""
    own: dict[int, list[int]] = defaultdict(list)
    of_event: dict[int, list[int]] = defaultdict(list)
    rows_with: dict[tuple[str, str], list[int]] = defaultdict(list)
    for column in ("mediaid", "eventid"):
        for row, name in enumerate(_values(media, column)):
            rows_with[column, name] += [row] * bool(name)
    events, timed = _values(observations, "eventid"), []
    for n, name in enumerate(_values(observations, "mediaid")):
        rows = rows_with["mediaid", name] if name else rows_with["eventid", events[n]]
        for row in rows:
            (own if name else of_event)[row].append(n)
        if not (name or rows):
            timed.append(n)
    for row, n in _during(media, observations, timed):
        of_event[row].append(n)
    return own, of_event


def _during(
    media: TextTable, observations: TextTable, timed: list[int]
) -> Iterator[tuple[int, int]]:
    """An event holds the media that its deployment took from its start to its end."""
    if not timed or "timestamp" not in media or "eventstart" not in observations:
        return
    taken = defaultdict(list)
    for row, deployment in enumerate(media.texts("deploymentid")):
        taken[deployment].append((_time(media, "timestamp", row), row))
    for shots in taken.values():
        shots.sort()
    deployments = observations.texts("deploymentid")
    for n in timed:
        shots = taken[deployments[n]]
        first = bisect_left(shots, (_time(observations, "eventstart", n), 0))
        last = bisect_right(shots, (_time(observations, "eventend", n), len(media)))
        yield from ((row, n) for _, row in shots[first:last])


def _time(table: TextTable, column: str, row: int) -> datetime:
    cell = str(table.columns[column][row]) if column in table else ""
    try:
        time = datetime.fromisoformat(cell)
    except ValueError:
        raise InputError(
            f"{table.name}, {table.place(row)}: {table.heading(column)} {cell!r} is not a time "
            "such as 2020-03-24T11:21:46Z"
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _paths(media: TextTable, column: str) -> list[str]:
    """A hosted file may have been downloaded under its name, or under its id."""
    paths, files = media.texts(column), Files(media)
    hosted = [row for row, path in enumerate(paths) if URL.match(path)]
    local = [row for row, path in enumerate(paths) if not URL.match(path)]
    names, ids, deployments = (
        [cells[row] for row in hosted]
        for cells in map(media.texts, ("filename", "mediaid", "deploymentid"))
    )
    urls = [paths[row] for row in hosted]
    filed = [name and f"{folder}/{name}" for folder, name in zip(deployments, names, strict=True)]
    ends = [url.partition("?")[0].rpartition("/")[2] for url in urls]
    found = dict(zip(hosted, files.find(urls, [filed, names, ids, ends]), strict=True))
    found |= zip(local, files.find([paths[row] for row in local]), strict=True)
    return [found[row] for row in range(len(paths))]
