"""A policy as an ONNX model: observations[batch, input] in, actions[batch, action] out."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from rinkside_rl.export.blueprint import Blueprint, Layer

# Old on purpose, so that the runtimes inside game engines load it.
OPSET = 13
IR_VERSION = 7
INPUT = "observations"
OUTPUT = "actions"


def onnx_model(blueprint: Blueprint) -> ModelProto:
    graph = _Graph()
    actions = _actions(graph, blueprint, _features(graph, blueprint))
    graph.nodes.append(helper.make_node("Concat", actions, [OUTPUT], axis=1))
    spaces = blueprint.about.spaces
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])]
        for name, width in ((INPUT, len(spaces.observations)), (OUTPUT, spaces.action_width))
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, blueprint.about.game, inputs, outputs, graph.constants),
        producer_name="rinkside",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    helper.set_model_props(model, {"rinkside": json.dumps(blueprint.description)})
    return model


class _Graph:
    """Collects nodes. Each method returns the name of the value that it makes."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name

    def linear(self, values: str, layer: Layer, outputs: slice = slice(None)) -> str:
        return self.add("Gemm", values, *(self.constant(part[outputs]) for part in layer), transB=1)

    def clip(self, values: str, limit: float) -> str:
        return self.add("Clip", values, self.constant(-limit), self.constant(limit))


def _features(graph: _Graph, blueprint: Blueprint) -> str:
    values = INPUT
    if scale := blueprint.scale:
        values = graph.add("Sub", values, graph.constant(scale.mean))
        values = graph.add("Div", values, graph.constant(scale.deviation))
        values = graph.clip(values, scale.limit)
    for layer in blueprint.trunk:
        values = graph.add("Relu", graph.linear(values, layer))
    return values


def _actions(graph: _Graph, blueprint: Blueprint, features: str) -> list[str]:
    actions, start = [], 0
    for choices in blueprint.about.spaces.actions.values():
        logits = graph.linear(features, blueprint.head, slice(start, start + len(choices)))
        if blueprint.deviations is not None:  # the largest logit after Gumbel noise is a sample
            draws = graph.add("RandomUniformLike", logits)
            logits = graph.add(
                "Sub", logits, graph.add("Log", graph.add("Neg", graph.add("Log", draws)))
            )
        chosen = graph.add("ArgMax", logits, axis=1, keepdims=1)
        actions.append(graph.add("Cast", chosen, to=TensorProto.FLOAT))
        start += len(choices)
    if blueprint.about.spaces.amounts:
        amounts = graph.linear(features, blueprint.head, slice(start, None))
        if blueprint.deviations is not None:
            draws = graph.add("RandomNormalLike", amounts)
            amounts = graph.add(
                "Add", amounts, graph.add("Mul", draws, graph.constant(blueprint.deviations))
            )
        actions.append(graph.clip(amounts, 1))
    return actions
