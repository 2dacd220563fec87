"""A policy as an ONNX model. docs/export.md lists its inputs and outputs."""

import json

import numpy as np
from onnx import ModelProto, TensorProto, helper

from rinkside_envs.spaces import MASK
from rinkside_proto.table import FLOAT_MAX
from rinkside_rl.export.graph import (
    Amounts,
    Choose,
    Convolve,
    Dense,
    Inputs,
    Linear,
    Normalize,
    Pool,
    Remember,
    description,
    operations,
)
from rinkside_rl.export.onnx_graph import Graph
from rinkside_rl.model.policy import Policy
from rinkside_rl.model.spec import MEMORY, SMALLEST_DRAW

# Old on purpose, so that the runtimes inside game engines load it.
OPSET = 13
IR_VERSION = 7
INPUT = "observations"
OUTPUT = "actions"
NEXT_MEMORY = "next_memory"


def onnx_model(policy: Policy) -> ModelProto:
    graph, spaces = Graph(), policy.metadata.spaces
    values: list[str] = []  # side by side
    actions, memory = [], ""
    for operation in operations(policy):
        match operation:
            case Inputs(width, scale):
                values.append(_normalize(graph, graph.input(INPUT, width), scale))
            case Convolve():
                values.append(_convolve(graph, operation))
            case Pool():
                values.append(_pool(graph, values, operation))
            case Remember():
                values.append(memory := _remember(graph, _joined(graph, values), operation))
            case Dense():
                values = [_dense(graph, _joined(graph, values), operation)]
            case Choose():
                actions.append(_choose(graph, values[0], operation))
            case Amounts():
                actions.append(_amounts(graph, values[0], operation))
    if MASK in spaces.groups:
        graph.input(MASK, *spaces.groups[MASK].shape)
    graph.output(OUTPUT, actions, spaces.action_width)
    if memory:
        graph.output(NEXT_MEMORY, [memory], policy.metadata.memory)
    model = helper.make_model(
        graph.built(policy.metadata.game),
        producer_name="rinkside",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    helper.set_model_props(model, {"rinkside": json.dumps(description(policy.metadata))})
    return model


def _joined(graph: Graph, values: list[str]) -> str:
    return graph.add("Concat", *values, axis=1) if values[1:] else values[0]


def _normalize(graph: Graph, values: str, scale: Normalize | None) -> str:
    if not scale:
        return values
    values = graph.add("Div", graph.add("Sub", values, scale.mean), scale.deviation)
    return graph.add("Clip", values, -scale.limit, scale.limit)


def _linear(graph: Graph, values: str, layer: Linear) -> str:
    """Along the last of any number of dimensions."""
    return graph.add("Add", graph.add("MatMul", values, layer.weight.T), layer.bias)


def _convolve(graph: Graph, grid: Convolve) -> str:
    values = _normalize(graph, graph.input(grid.name, *grid.layers[0][0].before), grid.scale)
    values = graph.add("Transpose", values, perm=[0, 3, 1, 2])
    for (kernel, stride, padding, *_), (weight, bias) in grid.layers:
        weight = weight.reshape(len(weight), kernel, kernel, -1).transpose(0, 3, 1, 2)
        values = graph.add("Conv", values, weight, bias, strides=[stride] * 2, pads=[padding] * 4)
        values = graph.add("Relu", values)
    return graph.add("Flatten", graph.add("Transpose", values, perm=[0, 2, 3, 1]))


def _pool(graph: Graph, earlier: list[str], pool: Pool) -> str:
    width = 1 + len(pool.scale.mean)
    rows = graph.input(pool.name, f"{pool.name} rows", width)
    present = graph.add("Cast", graph.columns(rows, 0, 1), to=TensorProto.BOOL)
    values = _linear(
        graph, _normalize(graph, graph.columns(rows, 1, width), pool.scale), pool.first
    )
    if pool.context:
        context = graph.add("Unsqueeze", _linear(graph, earlier[0], pool.context), [1])
        values = graph.add("Add", values, context)
    values = graph.add("Relu", _linear(graph, graph.add("Relu", values), pool.second))
    values = graph.add("Where", present, values, 0.0)
    count = graph.add(
        "ReduceSum", graph.add("Cast", present, to=TensorProto.FLOAT), [1], keepdims=0
    )
    total = graph.add("ReduceSum", values, [1], keepdims=0)
    mean = graph.add("Div", total, graph.add("Add", count, 1.0))
    return _joined(graph, [graph.add("ReduceMax", values, axes=[1], keepdims=0), mean])


def _remember(graph: Graph, features: str, gru: Remember) -> str:
    units = gru.state.weight.shape[1]
    state = graph.input(MEMORY, units)
    seen, kept = (
        [graph.columns(gates, at, at + units) for at in range(0, 3 * units, units)]
        for gates in (_linear(graph, features, gru.features), _linear(graph, state, gru.state))
    )
    reset, update = (graph.add("Sigmoid", graph.add("Add", seen[n], kept[n])) for n in range(2))
    new = graph.add("Tanh", graph.add("Add", seen[2], graph.add("Mul", reset, kept[2])))
    return graph.add("Add", new, graph.add("Mul", update, graph.add("Sub", state, new)))


def _dense(graph: Graph, values: str, layer: Dense) -> str:
    values = graph.add("Gemm", values, layer.weight, layer.bias, transB=1)
    if layer.epsilon:
        square = graph.add("ReduceMean", graph.add("Mul", values, values), axes=[1])
        values = graph.add(
            "Div", values, graph.add("Sqrt", graph.add("Add", square, layer.epsilon))
        )
    return graph.add("Relu", values)


def _choose(graph: Graph, values: str, head: Choose) -> str:
    logits = graph.add("Gemm", values, head.weight, head.bias, transB=1)
    if head.sample:  # the largest logit after Gumbel noise is a sample
        draws = graph.add("RandomUniformLike", logits, low=SMALLEST_DRAW)
        logits = graph.add(
            "Sub", logits, graph.add("Log", graph.add("Neg", graph.add("Log", draws)))
        )
    if head.allowed:
        mask = graph.columns(MASK, head.allowed.start, head.allowed.stop)
        logits = graph.add(
            "Where", graph.add("Cast", mask, to=TensorProto.BOOL), logits, -FLOAT_MAX
        )
    return graph.add("Cast", graph.add("ArgMax", logits, axis=1, keepdims=1), to=TensorProto.FLOAT)


def _amounts(graph: Graph, values: str, head: Amounts) -> str:
    amounts = graph.add("Gemm", values, head.weight, head.bias, transB=1)
    if head.deviations is not None:
        noise = graph.add("Mul", graph.add("RandomNormalLike", amounts), head.deviations)
        amounts = graph.add("Add", amounts, noise)
    if np.isfinite(head.limits).all():
        return graph.add("Clip", amounts, -1.0, 1.0)
    return graph.add("Max", graph.add("Min", amounts, head.limits), -head.limits)
