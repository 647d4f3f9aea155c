"""The mean and deviation by which a pretrained model's pixels were scaled in its training."""

from dataclasses import dataclass

from semetric.descriptors.model_files import read_json
from semetric.errors import InputError

PerChannel = float | tuple[float, ...] | list[float]


@dataclass(frozen=True)
class Normalization:
    """For pixels from 0 to 1."""

    mean: PerChannel
    deviation: PerChannel


IMAGENET = Normalization((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
OPENAI = Normalization((0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711))
HALVES = Normalization(0.5, 0.5)


def stated_normalization(folder: str, usual: Normalization | None) -> Normalization:
    """What the model's processor says, looked up in transformers' order; else the `usual` one."""
    settings = read_json(folder, "processor_config.json").get("image_processor")
    settings = settings or read_json(folder, "preprocessor_config.json")
    if settings.get("do_normalize") is False:
        return Normalization(0.0, 1.0)
    if settings.get("image_mean") is not None and settings.get("image_std") is not None:
        return Normalization(settings["image_mean"], settings["image_std"])
    if usual is None:
        raise InputError(
            f"the model in {folder} does not say how its pixels are scaled: save its image "
            "processor there, or give image_mean and image_std in preprocessor_config.json"
        )
    return usual


def format_1_normalization(folder: str) -> Normalization:
    """What the images of stored format 1 models were scaled by, rightly or not."""
    settings = read_json(folder, "preprocessor_config.json")
    return Normalization(
        settings.get("image_mean", IMAGENET.mean), settings.get("image_std", IMAGENET.deviation)
    )
