"""Where PyTorch computes on this machine, and in which number type."""

import os

from semetric.errors import InputError, named

DTYPES = ("auto", "float32", "bfloat16", "float16", "int8")


def chosen_device() -> str:
    """What the user asks for: "auto", "cpu", "cuda" or "cuda:1"."""
    device = os.environ.get("SEMETRIC_DEVICE") or "auto"
    if device not in ("auto", "cpu", "cuda") and not device.removeprefix("cuda:").isdigit():
        raise InputError(f"the device {device!r} is none of auto, cpu, cuda and cuda:NUMBER")
    return device if not device.isdigit() else f"cuda:{device}"


def best_device() -> str:
    """A GPU that was asked for and is not there is an error, never a slow run on the processor."""
    import torch

    if (device := chosen_device()) == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device != "cpu" and (torch.device(device).index or 0) >= torch.cuda.device_count():
        built = "finds no such GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"the device {device} was asked for, but this PyTorch {built}")
    return device


def fast_dtypes() -> list[str]:
    """The 16-bit types that the hardware has, best first. Emulated ones are slower than float32."""
    import torch

    if best_device() != "cpu":
        return ["float16"] + ["bfloat16"] * torch.cuda.is_bf16_supported(including_emulation=False)
    return ["bfloat16"] * bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def usable_dtype(wanted: str) -> str:
    """Float32 stands in for a type that is not there, as the value that all of them round."""
    if wanted not in DTYPES:
        raise InputError(f"the dtype {wanted!r} is none of {named(DTYPES)}")
    return next((dtype for dtype in fast_dtypes() if wanted in ("auto", dtype)), "float32")
