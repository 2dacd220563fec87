"""When matrix products use bf16, and how it travels in NumPy arrays."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def uses_bf16(precision: str, device: torch.device) -> bool:
    """`auto` means bf16 only in hardware, since emulating it is far slower than fp32."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))


def as_tensor(array: NDArray[Any]) -> Tensor:
    """A view of a batch's array, even a read-only one. An int16 one holds bf16."""
    tensor = torch.from_dlpack(array)
    return tensor.view(torch.bfloat16) if tensor.dtype == torch.int16 else tensor
