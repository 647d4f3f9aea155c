"""The review page: one file that holds its data, pictures, style and script."""

import os
from dataclasses import asdict

from semetric.blocks import in_threads, with_progress
from semetric.dataset.sources.manifests import REVIEWED
from semetric.errors import InputError, counted
from semetric.pages.pictures import thumbnail
from semetric.pages.rendering import as_json, digest, render
from semetric.tasks.review import Review

MARK = b'<meta name="generator" content="semetric review'
CASE_SIDE, LOOK_ALIKE_SIDE = 160, 80
SCRIPTS = ("page", "decisions", "saving", "grid", "panel", "naming", "actions", "controls")


def require_replaceable(path: str) -> None:
    """A review page may take the place of another, but not of a file that is something else."""
    if not os.path.exists(path):
        return
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if not (start := file.read(512)) or MARK in start:
                return
    raise InputError(f"{path} exists and is no review page. Name another file")


def summary(review: Review) -> str:
    cases = review.cases
    flagged = sum(bool(case.reason) for case in cases)
    text = f"{counted(len(cases), 'image')} in {counted(len(review.groups), 'group')}"
    if review.can_update:
        text += f", {flagged} {'flagged' if review.is_audit else 'unknown'}"
    if review.left_out:
        text += f". Left out: {counted(review.left_out, 'less doubtful image')} (see --limit)"
    return f"{text}."


def review_page(review: Review, model_path: str, update_command: str) -> str:
    pictures = _pictures(review)
    data = as_json(asdict(review) | {"pictures": pictures, "mark": REVIEWED})
    return render(
        "review",
        SCRIPTS,
        review=review,
        model=os.path.basename(model_path),
        summary=summary(review),
        update_command=update_command,
        pictureless=sum(case.path not in pictures for case in review.cases),
        data=data,
        # Pages from file:// share one storage, so each keeps its work under its own content.
        storage_key=digest(ascii(os.path.abspath(model_path)) + data),
    )


def _pictures(review: Review) -> dict[str, str]:
    """By path, each once, without those that cannot be read."""
    sides = {alike.path: LOOK_ALIKE_SIDE for case in review.cases for alike in case.look_alikes}
    sides |= {case.path: CASE_SIDE for case in review.cases}
    made = in_threads(lambda path: thumbnail(path, sides[path]), list(sides))
    pictures = zip(sides, with_progress(made, len(sides), "shrinking images"), strict=True)
    return {path: picture for path, picture in pictures if picture}
