"""Finding a pretrained model's files: in a local folder, or through the Hugging Face cache."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from semetric.errors import InputError

# Safetensors only: the other weight formats are pickles.
WEIGHTS = "*.safetensors"
FETCHED = (WEIGHTS, "*.json", "merges.txt", "spiece.model", "tokenizer.model")
IMAGE_TEXT_MODELS = {"clip": "CLIPModel", "siglip": "SiglipModel"}
SAMPLE_BYTES = 1024
SECONDS_FOR_AN_ANSWER = 10


class NetworkUnavailable(InputError):
    """The hub does not hand a network over, and none was fetched before."""


@dataclass(frozen=True)
class NetworkFiles:
    folder: str
    revision: str | None  # the hub's commit; None for a local folder


def fetch_network(model: str, revision: str | None = None) -> NetworkFiles:
    """The files of a local folder, a name on the hub, or a timm name without its `timm/`."""
    local = Path(model).expanduser()
    if local.is_dir():
        files = NetworkFiles(str(local.resolve()), None)
    else:
        folder = _download(model, revision)
        files = NetworkFiles(folder, Path(folder).name)
    if not Path(files.folder, "config.json").is_file():
        raise InputError(f"the model {model!r} has no config.json")
    if not any(Path(files.folder).glob(WEIGHTS)):
        raise InputError(f"the model {model!r} has no {WEIGHTS}, the only weights that are read")
    return files


def _download(model: str, revision: str | None) -> str:
    """Where the hub does not answer, what was fetched before serves."""
    name = model if "/" in model else f"timm/{model}"
    if revision and (folder := _fetched(name, revision, "preprocessor_config.json")):
        return folder
    from huggingface_hub import errors, model_info, snapshot_download

    try:
        # The download's own first question has no time limit.
        found = model_info(name, revision=revision, timeout=SECONDS_FOR_AN_ANSWER)
        files = [file.rfilename for file in found.siblings or []]
        wanted = [file for file in files if any(fnmatch(file, kind) for kind in FETCHED)]
        if wanted and (folder := _fetched(name, found.sha, *wanted)):
            return folder
        return snapshot_download(name, revision=revision, allow_patterns=list(FETCHED))
    except errors.GatedRepoError:  # first, as it is a kind of RepositoryNotFoundError
        problem = (
            "is gated: accept its terms on its Hugging Face page, "
            "then log in with `hf auth login` or set HF_TOKEN"
        )
    except errors.RepositoryNotFoundError:
        problem = (
            f"is no folder, and Hugging Face has no public model {name!r}: "
            "check the spelling, or set HF_TOKEN if it is private"
        )
    except errors.RevisionNotFoundError:
        problem = f"has no revision {revision!r} on Hugging Face"
    except errors.HFValidationError:
        problem = "is no folder, and no Hugging Face name such as 'facebook/dinov2-small'"
    except Exception as error:  # the hub's other errors share no narrower base
        if folder := _fetched(name, revision):
            return folder
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        problem = f"is no folder, and could not be fetched: {cause}"
    raise NetworkUnavailable(f"the model {model!r} {problem}")


def _fetched(name: str, revision: str | None, *files: str) -> str | None:
    """The model's folder in the hub's cache, if that has these files, a config and weights."""
    from huggingface_hub import constants

    home = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    if not revision and (home / "refs" / "main").is_file():
        revision = (home / "refs" / "main").read_text().strip()
    folder = home / "snapshots" / (revision or "none")
    has_all = all((folder / file).is_file() for file in (*files, "config.json"))
    return str(folder) if has_all and any(folder.glob(WEIGHTS)) else None


def reads_text(folder: str) -> bool:
    """Whether the model puts texts in the space of its images."""
    path = Path(folder, "config.json")
    try:
        config = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    both_towers = IMAGE_TEXT_MODELS.get(config.get("model_type"))
    # A classifier tuned from one keeps the model type, but not the text tower.
    return both_towers is not None and both_towers in (config.get("architectures") or [both_towers])


def weights_digest(folder: str) -> str:
    """A fingerprint of a sample of every tensor, whatever the files that hold them are called."""
    digests: list[bytes] = []
    for path in Path(folder).glob(WEIGHTS):
        try:
            digests += _tensor_digests(path)
        except (OSError, ValueError, KeyError) as error:
            raise InputError(f"the weights in {path} cannot be read: {error}") from None
    if not digests:
        raise InputError(f"the model in {folder} has no weights in {WEIGHTS}")
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def _tensor_digests(path: Path) -> Iterator[bytes]:
    """A safetensors file is its header's length, a JSON header, and the tensors' bytes."""
    file_size = path.stat().st_size
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        if header_size > file_size:
            raise ValueError("it is no safetensors file")
        tensors = json.loads(file.read(header_size))
        tensors.pop("__metadata__", None)
        for tensor in tensors.values():
            start, stop = (8 + header_size + offset for offset in tensor["data_offsets"])
            if stop > file_size:
                raise ValueError("the file is cut short")
            hashed = hashlib.sha256(f"{tensor['dtype']}{tensor['shape']}".encode())
            for place in (start, (start + stop) // 2, max(start, stop - SAMPLE_BYTES)):
                file.seek(place)
                hashed.update(file.read(min(SAMPLE_BYTES, stop - place)))
            yield hashed.digest()
