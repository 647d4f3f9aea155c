"""Texts in the space of an image-text model's images. Needs the extra `[deep]`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from semetric.descriptors.checkpoints import (
    load_transformers,
    quiet_transformers,
)
from semetric.descriptors.model_files import failing_as, read_json
from semetric.errors import InputError, named

BATCH_SIZE = 32
IMAGE_TOWER = ("vision_model.", "visual_projection", "logit_")
VOCABULARIES = ("tokenizer.json", "vocab.json", "spiece.model", "tokenizer.model")


def encode_texts(folder: str, texts: Sequence[str]) -> np.ndarray:
    """A float32 row of unit length for each text, to compare with the rows of `Network`.

    Texts are read in lower case, and cut at the model's length: 64 tokens for SigLIP, 77 for CLIP.
    """
    model_type = read_json(folder, "config.json").get("model_type")
    if model_type not in ("clip", "siglip"):
        raise InputError(f"the model in {folder} reads no text: only SigLIP and CLIP models do")
    tokenizer, model = _load_tokenizer(folder), load_transformers(folder, IMAGE_TOWER)
    text_config = model.config.text_config
    width = model.config.projection_dim if model_type == "clip" else text_config.projection_size
    rows = np.empty((len(texts), width), np.float32)
    for start in range(0, len(texts), BATCH_SIZE):
        # SigLIP reads its last token, and was trained to attend to its padding: so full length
        # and no mask. CLIP looks only backwards from the text's end, and sees no padding.
        tokens = tokenizer(
            [text.lower() for text in texts[start : start + BATCH_SIZE]],
            padding="max_length",
            padding_side="right",
            truncation=True,
            max_length=text_config.max_position_embeddings,
            return_tensors="pt",
        )["input_ids"]
        with torch.inference_mode():
            pooled = model.get_text_features(input_ids=tokens.to(model.device)).pooler_output
            rows[start : start + BATCH_SIZE] = torch.nn.functional.normalize(pooled).cpu().numpy()
    return rows


def _load_tokenizer(folder: str) -> Any:
    from transformers import AutoTokenizer

    # Without a vocabulary, transformers makes a tokenizer to which all words are the same.
    if not any(Path(folder, name).is_file() for name in VOCABULARIES):
        raise InputError(f"the model in {folder} has no tokenizer: none of {named(VOCABULARIES)}")
    with failing_as(f"the tokenizer in {folder} cannot be loaded"), quiet_transformers():
        return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
