"""Runs a function's CUDA kernels with one launch, since a small network waits mostly for Python."""

from collections.abc import Callable

import torch
from torch import Tensor


class Graphed:
    """Stands in for a function of tensors whose shapes never change.

    The function may not wait for the device, and whatever else it reads or writes must stay where
    it is in memory. Its Python runs only twice: to let CUDA set itself up, and to be recorded.
    """

    def __init__(self, function: Callable[..., Tensor]) -> None:
        self._function = function
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *arguments: Tensor) -> Tensor:
        if self._graph is None:
            result = self._function(*arguments)
            self._record(arguments)
            return result
        for recorded, argument in zip(self._arguments, arguments, strict=True):
            recorded.copy_(argument)
        self._graph.replay()
        return self._result.clone()

    def _record(self, arguments: tuple[Tensor, ...]) -> None:
        """Recording runs no kernel, so it changes nothing."""
        graph, self._arguments = torch.cuda.CUDAGraph(), [each.clone() for each in arguments]
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):
            self._result = self._function(*self._arguments)
        self._graph = graph
        del self._function  # a graph left in a cycle might be collected while another is recorded
