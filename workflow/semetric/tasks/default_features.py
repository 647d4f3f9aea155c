"""What each effort describes images with, and how long that takes."""

import logging
from collections.abc import Mapping, Sequence

from semetric.describing.adapting import BATCH, steps_for
from semetric.describing.describing import Describers
from semetric.descriptors.describer import Descriptor
from semetric.descriptors.networks import has_deep, require_deep
from semetric.errors import InputError, counted, named, warn
from semetric.model.adapting import MOST_IMAGES
from semetric.model.candidates import Candidate
from semetric.storage.networks import NetworkUnavailable
from semetric.tasks.features import descriptors_named, ready

EFFORTS = ("quick", "normal", "best")
PARTS = ["dinov2", "dinov2-inner", "dinov2-centre", "color", "size"]
RIVALS = ["siglip", "dinov2-base"]  # which `best` tries beside them
PLAIN_FEATURES = {
    "classification": ["color", "gist"],
    "annotation": ["rgb", "lab", "hsv", "gist", "sift", "hue"],
}
QUICK_SIZE, USUAL_SIZE = 112, 224
# For one image at the usual size, on one core of a server with AVX-512. Only their ratios decide.
SECONDS = {"dinov2": 0.07, "siglip": 0.4, "dinov2-base": 0.5, "color": 0.001}
SECONDS_TO_LEARN_FROM = 0.15
LITTLE_LEFT, MUCH_LEFT = 98, 90  # scores, above which a higher effort hardly pays
FEWEST_WORTH_TIMING, FEWEST_TO_ADAPT_TO = 100, 200

log = logging.getLogger("semetric")


def require_effort(effort: str) -> None:
    if effort not in EFFORTS:
        raise InputError(f"effort must be one of {named(EFFORTS)}, not {effort!r}")
    if effort == "best":
        require_deep("--effort best")


def default_descriptors(
    describers: Describers,
    effort: str = "normal",
    size: int | None = None,
    networks: Mapping[str, str] | None = None,
) -> list[Descriptor]:
    """The parts that every effort starts from, ready to describe. `networks` are local copies.

    The list is empty, after a warning, where the network is not at hand and was not asked for.
    """
    side = size or (QUICK_SIZE if effort == "quick" else None)
    wanted = descriptors_named(PARTS, (), networks or {}, side)
    try:
        return ready(describers, wanted)
    except NetworkUnavailable as error:
        if networks or size or effort == "best":
            raise
        warn(
            f"{error}. So the features are classic ones, which are far less accurate on most "
            "photos. --network FOLDER names a local copy of facebook/dinov2-small"
        )
        return []


def core_seconds(descriptors: Sequence[Descriptor], images: int) -> float:
    """About what these cost for that many images. Parts of one network share its pass."""
    passes = {(d.family, d.learned): d for d in descriptors}.values()
    each = (SECONDS.get(d.family, 0) * (d.size / USUAL_SIZE if d.model else 1) ** 2 for d in passes)
    adapted = (steps_for(d, len(d.seen)) for d in passes if d.seen is not None)
    return images * sum(each) + SECONDS_TO_LEARN_FROM * BATCH * sum(adapted)


def announce(
    describers: Describers, descriptors: Sequence[Descriptor], paths: Sequence[str], effort: str
) -> None:
    """Say what the effort gives up, and the time to expect, from a few of the images."""
    if effort == "quick":
        log.info(
            "effort quick looks at %d pixels, which is four times as fast. That gives up fine "
            "detail: up to 25 points of accuracy on the photos that it was tried on",
            descriptors[0].size,
        )
    images = counted(len(paths), "image")
    if len(paths) >= FEWEST_WORTH_TIMING:
        seconds = describers.pictures.seconds(descriptors, paths)
        log.info("describing %s takes about %s", images, duration(seconds))


def announce_best(describers: Describers, frozen: Descriptor, images: int, pilot: int) -> None:
    """Say the least and the most that `best` adds, going by the network's speed here."""
    adapted = steps_for(Descriptor.named("dinov2-adapted"), min(MOST_IMAGES, images * 4 // 5))
    adapted *= images >= FEWEST_TO_ADAPT_TO
    rivals = sum(SECONDS[name] for name in RIVALS)
    most = images * (rivals + SECONDS["dinov2"]) + SECONDS_TO_LEARN_FROM * BATCH * adapted
    pace = describers.pictures.network_seconds(frozen) / core_seconds([frozen], 1)
    times = duration(pace * pilot * rivals), duration(pace * most)
    log.info("effort best takes between %s and %s more, by what its pilot finds", *times)


def duration(seconds: float) -> str:
    if seconds < 100:
        return counted(max(1, round(seconds)), "second")
    return f"{seconds / 60:.0f} minutes" if seconds < 6_000 else f"{seconds / 3_600:.1f} hours"


def advice(effort: str, candidates: Sequence[Candidate], images: int) -> list[str]:
    """A line on the next higher effort, where the chosen features leave enough to gain."""
    score = next((candidate.score for candidate in candidates if candidate.chosen), 100)
    if effort == "quick" and score < LITTLE_LEFT:
        return ["--effort normal is likely to be more accurate, and takes four times as long"]
    if effort == "normal" and score < MUCH_LEFT and images >= FEWEST_WORTH_TIMING:
        needs = "" if has_deep() else ", and needs the extra [deep]"
        return [f"--effort best is likely to be more accurate. It takes far longer{needs}"]
    return []
