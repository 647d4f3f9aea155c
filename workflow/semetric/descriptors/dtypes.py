"""Which number type a network computes in on this machine."""

import torch

from semetric.descriptors.checkpoints import best_device
from semetric.errors import InputError, named

DTYPES = ("auto", "float32", "bfloat16", "float16")


def fast_dtypes() -> list[str]:
    """The 16-bit types that the hardware has, best first. Emulated ones are slower than float32."""
    if best_device() == "cuda":
        return ["float16"] + ["bfloat16"] * torch.cuda.is_bf16_supported(including_emulation=False)
    return ["bfloat16"] * torch.cpu._is_avx512_bf16_supported()


def usable_dtype(wanted: str) -> str:
    """Float32 stands in for a type that is not there, as the value that all of them round."""
    if wanted not in DTYPES:
        raise InputError(f"the dtype {wanted!r} is none of {named(DTYPES)}")
    return next((dtype for dtype in fast_dtypes() if wanted in ("auto", dtype)), "float32")
