"""A policy as an ONNX model: observations[batch, input] in, actions[batch, action] out."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from rinkside_rl.export.graph import Amounts, Choose, Dense, Normalize, description, operations
from rinkside_rl.model.policy import Policy

# Old on purpose, so that the runtimes inside game engines load it.
OPSET = 13
IR_VERSION = 7
INPUT = "observations"
OUTPUT = "actions"


def onnx_model(policy: Policy) -> ModelProto:
    graph, values, actions, spaces = _Graph(), INPUT, [], policy.metadata.spaces
    for operation in operations(policy):
        match operation:
            case Normalize(mean, deviation, limit):
                values = graph.add("Div", graph.add("Sub", values, mean), deviation)
                values = graph.add("Clip", values, -limit, limit)
            case Dense():
                values = _dense(graph, values, operation)
            case Choose():
                actions.append(_choose(graph, values, operation))
            case Amounts():
                actions.append(_amounts(graph, values, operation))
    graph.nodes.append(helper.make_node("Concat", actions, [OUTPUT], axis=1))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])]
        for name, width in ((INPUT, len(spaces.observations)), (OUTPUT, spaces.action_width))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, policy.metadata.game, inputs, outputs, graph.constants),
        producer_name="rinkside",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    helper.set_model_props(model, {"rinkside": json.dumps(description(policy.metadata))})
    return model


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: ArrayLike, **attributes: Any) -> str:
        """An input is a value's name, or a constant. Returns the name of the result."""
        name = f"{operator.lower()}_{len(self.nodes)}"
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name


def _dense(graph: _Graph, values: str, layer: Dense) -> str:
    values = graph.add("Gemm", values, layer.weight, layer.bias, transB=1)
    if layer.epsilon:
        square = graph.add("ReduceMean", graph.add("Mul", values, values), axes=[1])
        values = graph.add(
            "Div", values, graph.add("Sqrt", graph.add("Add", square, layer.epsilon))
        )
    return graph.add("Relu", values)


def _choose(graph: _Graph, values: str, head: Choose) -> str:
    logits = graph.add("Gemm", values, head.weight, head.bias, transB=1)
    if head.sample:  # the largest logit after Gumbel noise is a sample
        exponential = graph.add("Neg", graph.add("Log", graph.add("RandomUniformLike", logits)))
        logits = graph.add("Sub", logits, graph.add("Log", exponential))
    return graph.add("Cast", graph.add("ArgMax", logits, axis=1, keepdims=1), to=TensorProto.FLOAT)


def _amounts(graph: _Graph, values: str, head: Amounts) -> str:
    amounts = graph.add("Gemm", values, head.weight, head.bias, transB=1)
    if head.deviations is not None:
        noise = graph.add("Mul", graph.add("RandomNormalLike", amounts), head.deviations)
        amounts = graph.add("Add", amounts, noise)
    return graph.add("Clip", amounts, -1, 1)
