"""Builds an ONNX graph node by node."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import GraphProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper


class Graph:
    """Its inputs and outputs are 32-bit floats whose first dimension is the batch."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []

    def input(self, name: str, *shape: int | str) -> str:
        self._inputs.append(_described(name, shape))
        return name

    def output(self, name: str, parts: list[str], width: int) -> None:
        self._nodes.append(helper.make_node("Concat", parts, [name], axis=1))
        self._outputs.append(_described(name, (width,)))

    def add(self, operator: str, *inputs: ArrayLike, **attributes: Any) -> str:
        """An input is a value's name, or a constant. Returns the name of the result."""
        name = f"/{operator.lower()}_{len(self._nodes)}"  # as no game's own name begins
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def columns(self, values: str, start: int, stop: int) -> str:
        """A slice of the last dimension."""
        return self.add("Slice", values, [start], [stop], [-1])

    def built(self, name: str) -> GraphProto:
        return helper.make_graph(self._nodes, name, self._inputs, self._outputs, self._constants)

    def _constant(self, value: ArrayLike) -> str:
        name, array = f"/constant_{len(self._constants)}", np.asarray(value)
        array = array.astype(np.int64 if array.dtype.kind == "i" else np.float32)
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _described(name: str, shape: tuple[int | str, ...]) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])
