"""Loading a pretrained model whole or not at all: both libraries fill gaps with random numbers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from semetric.descriptors.devices import best_device
from semetric.descriptors.model_files import failing_as
from semetric.errors import InputError, named

TRAINING_ONLY = ("mask_token", "num_batches_tracked")


def load_transformers(folder: str, unused: tuple[str, ...], loader: str = "AutoModel") -> Any:
    """The model, in which only weights whose names start with one of `unused` may be absent."""
    import transformers

    with failing_as(f"the model in {folder} cannot be loaded"), quiet_transformers():
        model, report = getattr(transformers, loader).from_pretrained(
            folder,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # its own error points to a log; they are named below
        )
    failed = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
    needed = sorted(n for n in failed if not n.startswith(unused) and not n.endswith(TRAINING_ONLY))
    if needed:
        raise InputError(
            f"the weights in {folder} do not fit its config.json: "
            f"missing or of another shape are {named(needed, 3)}"
        )
    return model.eval().to(best_device())


def load_timm(folder: str, size: int) -> Any:
    """The model without its classifier."""
    with failing_as(f"the model in {folder} cannot be loaded"):
        import timm
        from safetensors import safe_open

        name = f"local-dir:{folder}"
        model = timm.create_model(name, pretrained=True, num_classes=0)
        absent = set(model.state_dict())
        for path in Path(folder).glob("*.safetensors"):
            with safe_open(path, "pt") as weights:
                absent -= set(weights.keys())
        if absent:
            # Perhaps only under older names. timm knows, but checks only if the classifier stays.
            timm.create_model(name, pretrained=True)
    if model.pretrained_cfg.get("fixed_input_size"):
        with failing_as(f"the model in {folder} cannot take images of size {size}"):
            model = timm.create_model(name, pretrained=True, num_classes=0, img_size=size)
    return model.eval().to(best_device())


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """No load report or progress bar inside; the calling program's settings again after."""
    from transformers.utils.logging import set_tqdm_hook

    logger = logging.getLogger("transformers")
    level = logger.level
    hook = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
        set_tqdm_hook(hook)
