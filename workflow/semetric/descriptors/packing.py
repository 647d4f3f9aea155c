"""Linear layers for bfloat16 on a processor, with their weights converted and laid out once."""

from collections.abc import Callable
from functools import partial

import torch

TYPICAL_ROWS = 1024  # a hint for the layout, which serves any number


def pack_linear_layers(model: torch.nn.Module) -> None:
    """Under autocast alone, every call would do both again, and add the bias in a further pass."""
    if not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear:
            weight = layer.weight.detach().bfloat16()
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROWS)
            bias = None if layer.bias is None else layer.bias.detach().bfloat16()
            layer.forward = partial(_forward, layer.forward, packed, bias)


def _forward(
    plain: Callable[[torch.Tensor], torch.Tensor],
    weight: torch.Tensor,
    bias: torch.Tensor | None,
    rows: torch.Tensor,
) -> torch.Tensor:
    if not torch.is_autocast_enabled("cpu"):
        return plain(rows)
    return torch.ops.mkldnn._linear_pointwise(rows.bfloat16(), weight, bias, "none", [], "")
