"""Finding a pretrained model's files: in a local folder, or through the Hugging Face cache."""

from importlib.util import find_spec
from pathlib import Path

from semetric.errors import InputError


def require_deep(feature: str) -> None:
    if not all(map(find_spec, ["torch", "transformers"])):
        raise InputError(
            f"the feature {feature!r} needs the extra [deep]: "
            'run pip install ".[deep]" in a checkout of semetric'
        )


def fetch_network(model: str, revision: str | None = None) -> dict[str, str | None]:
    """The model's folder, and its revision if it came from the hub."""
    local = Path(model).expanduser()
    if local.is_dir():
        found = {"folder": str(local.resolve()), "revision": None}
    else:
        from huggingface_hub import snapshot_download

        name = model if "/" in model else f"timm/{model}"
        try:
            # Safetensors only: the other weight formats are pickles.
            patterns = ["*.json", "*.safetensors"]
            folder = snapshot_download(name, revision=revision, allow_patterns=patterns)
        except Exception as error:  # the hub's errors share no narrower base
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"{model!r} is no folder, and could not be fetched: {cause}") from None
        found = {"folder": folder, "revision": Path(folder).name}
    for pattern in ("config.json", "*.safetensors"):
        if not any(Path(str(found["folder"])).glob(pattern)):
            raise InputError(f"the model {model!r} has no {pattern}")
    return found
