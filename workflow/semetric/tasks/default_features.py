"""The features that `fit` and `init` take when none are named."""

from semetric.descriptors.networks import has_deep

PLAIN_FEATURES = {
    "classification": ["color", "gist"],
    "annotation": ["rgb", "lab", "hsv", "gist", "sift", "hue"],
}
MOST_IMAGES_AT_FULL_SIZE = 3_000
SMALL_SIZE = 112


def default_features(task: str, images: int) -> tuple[list[str], int | None, str]:
    """The best measured that this install computes in minutes: names, a network's size, and why."""
    if not has_deep():
        return PLAIN_FEATURES[task], None, "the best without PyTorch; [deep] would add dinov2"
    if images > MOST_IMAGES_AT_FULL_SIZE:
        return ["dinov2"], SMALL_SIZE, f"at {SMALL_SIZE} pixels, to be quick on {images} images"
    return ["dinov2"], None, "the best that this install has"
