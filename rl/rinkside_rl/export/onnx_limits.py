"""A policy's human limits as ONNX nodes. They keep their state at the end of the model's memory."""

from onnx import TensorProto

from rinkside_rl.export.onnx_graph import Graph
from rinkside_rl.model.limits import HISTORY, STARTED, WAIT, choice_columns
from rinkside_rl.model.policy import Metadata


class GraphLimiter:
    """The counterpart of `Limiter`."""

    def __init__(self, graph: Graph, metadata: Metadata, memory: str) -> None:
        self._graph, self._spaces, self._limits = graph, metadata.spaces, metadata.limits

        def columns(start: int, count: int) -> str:
            return graph.columns(memory, metadata.memory + start, metadata.memory + start + count)

        width = self._spaces.action_width
        self._started, self._wait = columns(STARTED, 1), columns(WAIT, 1)
        self._last, self._kept = (columns(HISTORY, n * width) for n in (1, self._limits.delay))

    def inputs(self) -> list[str]:
        add, spaces, parts = self._graph.add, self._spaces, []
        if spaces.actions:
            columns, choices = choice_columns(spaces)
            flags = self._is_zero(add("Sub", add("Gather", self._last, columns, axis=1), choices))
            parts.append(add("Mul", add("Cast", flags, to=TensorProto.FLOAT), self._started))
        if spaces.amounts:
            parts.append(self._graph.columns(self._last, len(spaces.actions), spaces.action_width))
        return parts

    def if_free(self, new: str, old: str) -> str:
        return self._graph.add("Where", self._is_zero(self._wait), new, old)

    def advance(self, wanted: str) -> tuple[list[str], list[str]]:
        """The parts of the actions that take effect now, and those of the next state."""
        add, limits, width = self._graph.add, self._limits, self._spaces.action_width
        chosen, is_first = self.if_free(wanted, self._last), self._is_zero(self._started)
        change = add("ReduceMax", add("Abs", add("Sub", chosen, self._last)), axes=[1])
        stays = add("And", self._is_zero(change), add("Not", is_first))
        wait = add("Where", stays, add("Relu", add("Sub", self._wait, 1.0)), limits.hold - 1.0)
        history = chosen
        if limits.delay:
            firsts = add("Concat", *[chosen] * (limits.delay + 1), axis=1)
            history = add("Where", is_first, firsts, add("Concat", chosen, self._kept, axis=1))
        oldest = self._graph.columns(history, limits.delay * width, (limits.delay + 1) * width)
        return [oldest], [add("Max", self._started, 1.0), wait, history]

    def _is_zero(self, values: str) -> str:
        return self._graph.add("Equal", values, 0.0)
