"""The review page: one file that holds its data, pictures, style and script."""

import os
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from semetric.blocks import in_threads, with_progress
from semetric.dataset.sources.text_table import REVIEWED
from semetric.errors import InputError, counted
from semetric.pages.pictures import pixels_in_browser, thumbnail
from semetric.pages.rendering import as_json, digest, render
from semetric.tasks.checked_sample import DRAWN
from semetric.tasks.review.records import Review

MARK = b'<meta name="generator" content="semetric review'
SCRIPTS = ["page", "decisions", "saving", "grid", "large", "panel", "guide"]
SCRIPTS += ["naming", "actions", "controls"]
# The fewer pictures a page holds, the larger each is: pixels for all, and each one's least side.
CASE_PIXELS, CASE_SIDE = 120e6, 160
EXAMPLE_PIXELS, EXAMPLE_SIDE = 30e6, 112
LARGEST_SIDE = 800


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
    shown, left_out = len(review.cases), review.left_out
    if review.kind == "sample":
        return f"A random sample of {shown} of {counted(shown + left_out, 'image')}."
    sentences = [f"{counted(shown, 'image')} in {counted(len(review.groups), 'group')}"]
    if review.can_update and review.kind != "unlabelled":
        flagged = sum(bool(case.reasons) for case in review.cases)
        sentences[0] += f", {flagged} {'flagged' if review.kind == 'audit' else 'unknown'}"
    if sets := sum(group.are_copies for group in review.groups):
        sentences.append(f"{counted(sets, 'set')} of copies")
    if review.accepted:
        sentences.append(f"Accepted at this precision: {counted(review.accepted, 'other image')}")
    if left_out:
        kind = "other image" if review.kind == "unlabelled" else "less doubtful image"
        sentences.append(f"Left out: {counted(left_out, kind)} (see --limit)")
    return ". ".join(sentences) + "."


def review_page(review: Review, model_path: str, path: str, saved: str, next_command: str) -> str:
    """The page to write at `path`. It calls its CSV `saved`, and then shows `next_command`."""
    pictures = _pictures(review)
    content = as_json(asdict(review) | {"pictures": pictures, "mark": REVIEWED, "drawn": DRAWN})
    folder = os.path.dirname(os.path.abspath(path))
    return render(
        "review",
        SCRIPTS,
        review=review,
        model=os.path.basename(model_path),
        summary=summary(review),
        saved=saved,
        next_command=next_command,
        pictureless=sum(case.path not in pictures for case in review.cases),
        lacks_examples=review.examples and not any(e.path in pictures for e in review.examples),
        content=content,
        originals={image: own for image in pictures if (own := _original(image, folder))},
        # Pages from file:// share one storage, so each keeps its work under its own content.
        storage_key=digest(ascii(model_path and os.path.abspath(model_path)) + content),
    )


def _pictures(review: Review) -> dict[str, str]:
    """By path, each once, without those that cannot be read."""
    examples, cases = [e.path for e in review.examples], [case.path for case in review.cases]
    sides = dict.fromkeys(examples, _side(len(examples), EXAMPLE_PIXELS, EXAMPLE_SIDE))
    sides |= dict.fromkeys(cases, _side(len(cases), CASE_PIXELS, CASE_SIDE))
    made = in_threads(lambda path: thumbnail(path, sides[path]), list(sides))
    pictures = zip(sides, with_progress(made, len(sides), "shrinking images"), strict=True)
    return {path: picture for path, picture in pictures if picture}


def _side(count: int, pixels: float, least: int) -> int:
    return min(max(int((pixels / max(count, 1)) ** 0.5), least), LARGEST_SIDE)


def _original(path: str, folder: str) -> dict[str, object] | None:
    """Where the page can find an image's file: as it lies now, or after both have moved."""
    if not (pixels := pixels_in_browser(path)):
        return None
    addresses = [Path(path).absolute().as_uri()]
    if Path(path).absolute().drive == Path(folder).drive:
        addresses.append(quote(os.fsencode(Path(os.path.relpath(path, folder)).as_posix())))
    return {"addresses": addresses, "pixels": pixels}
