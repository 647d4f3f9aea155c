"""Attention for bfloat16 on a processor, where PyTorch's own kernel gains little from 16 bits."""

from collections.abc import Callable
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

CACHED_LOGITS = 2**19
MOST_LOGITS = 2**24  # of one image; PyTorch's kernel holds far fewer at a time


class AttentionByProducts(TorchFunctionMode):
    """Inside it, unmasked attention is two matrix products, for any library's model."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        is_attention = func is torch.nn.functional.scaled_dot_product_attention
        return (_attention if is_attention else func)(*args, **kwargs)


def _attention(
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    *more: Any,
    scale: float | None = None,
    **options: Any,
) -> torch.Tensor:
    logits = query.shape[1:-1].numel() * key.shape[-2]
    is_plain = attn_mask is None and not any([*more, *options.values()])
    if not is_plain or logits > MOST_LOGITS or query.shape[:-2] != key.shape[:-2]:
        return torch.nn.functional.scaled_dot_product_attention(
            query, key, value, attn_mask, *more, scale=scale, **options
        )
    query = query * (query.shape[-1] ** -0.5 if scale is None else scale)
    # The softmax ignores the keys' mean, which would use up the logits' few digits.
    key = key - key.mean(dim=-2, keepdim=True)
    parts = (whole.split(max(1, CACHED_LOGITS // logits)) for whole in (query, key, value))
    return torch.cat([(q @ k.mT).softmax(dim=-1) @ v for q, k, v in zip(*parts, strict=True)])
