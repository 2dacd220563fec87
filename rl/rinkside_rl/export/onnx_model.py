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
from rinkside_rl.export.onnx_limits import GraphLimiter
from rinkside_rl.model.calibration import Calibration
from rinkside_rl.model.policy import Metadata, Policy
from rinkside_rl.model.sliders import INPUT_SPAN
from rinkside_rl.model.spec import MEMORY, SMALLEST_DRAW

# Old on purpose, so that the runtimes inside game engines load it.
OPSET = 13
IR_VERSION = 7
INPUT = "observations"
SLIDERS, STRENGTH = "sliders", "strength"
OUTPUT = "actions"
NEXT_MEMORY = "next_memory"


def onnx_model(policy: Policy) -> ModelProto:
    graph, metadata, spaces = Graph(), policy.metadata, policy.metadata.spaces
    values: list[str] = []  # side by side
    actions, memory = [], ""
    state = MEMORY * bool(metadata.state_width)
    limiter = GraphLimiter(graph, metadata, state) if metadata.limits else None
    temperature = _temperature(graph, metadata.calibration)
    for operation in operations(policy):
        match operation:
            case Inputs(_, scale):
                values.append(_normalize(graph, _flat_list(graph, metadata, limiter), scale))
            case Convolve():
                values.append(_convolve(graph, operation))
            case Pool():
                values.append(_pool(graph, values, operation))
            case Remember():
                before = graph.columns(state, 0, metadata.memory)
                values.append(memory := _remember(graph, _joined(graph, values), before, operation))
                memory = limiter.if_free(memory, before) if limiter else memory
            case Dense():
                values = [_dense(graph, _joined(graph, values), operation)]
            case Choose():
                actions.append(_choose(graph, values[0], operation, temperature))
            case Amounts():
                actions.append(_amounts(graph, values[0], operation, temperature))
    if state:
        graph.input(MEMORY, metadata.state_width)
    if MASK in spaces.groups:
        graph.input(MASK, *spaces.groups[MASK].shape)
    if temperature:
        graph.input(STRENGTH, 1)
    after = [memory] * bool(memory)
    if limiter:
        actions, limits_state = limiter.advance(_joined(graph, actions))
        after += limits_state
    graph.output(OUTPUT, actions, spaces.action_width)
    if after:
        graph.output(NEXT_MEMORY, after, metadata.state_width)
    model = helper.make_model(
        graph.built(policy.metadata.game),
        producer_name="rinkside",
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    layout = description(metadata) | ({"memory": metadata.state_width} if state else {})
    helper.set_model_props(model, {"rinkside": json.dumps(layout)})
    return model


def _flat_list(graph: Graph, metadata: Metadata, limiter: GraphLimiter | None) -> str:
    seen = len(metadata.spaces.observations)
    parts = [graph.input(INPUT, seen)] if seen else []
    if metadata.sliders:
        sliders = graph.add("Clip", graph.input(SLIDERS, len(metadata.sliders)), 0.0, 1.0)
        parts.append(graph.add("Mul", graph.add("Sub", sliders, 0.5), INPUT_SPAN))
    return _joined(graph, parts + (limiter.inputs() if limiter else []))


def _temperature(graph: Graph, calibration: Calibration | None) -> str | None:
    """Each point of the scale counts by how near the strength lies to it."""
    if not calibration:
        return None
    points = np.array(calibration.temperatures)
    place = graph.add("Mul", graph.add("Clip", STRENGTH, 0.0, 1.0), len(points) - 1.0)
    distances = graph.add("Abs", graph.add("Sub", place, np.arange(len(points), dtype=float)))
    return graph.add("MatMul", graph.add("Relu", graph.add("Sub", 1.0, distances)), points[:, None])


def _scaled(graph: Graph, noise: str, temperature: str | None) -> str:
    return graph.add("Mul", noise, temperature) if temperature else noise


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


def _remember(graph: Graph, features: str, state: str, gru: Remember) -> str:
    units = gru.state.weight.shape[1]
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


def _choose(graph: Graph, values: str, head: Choose, temperature: str | None) -> str:
    logits = graph.add("Gemm", values, head.weight, head.bias, transB=1)
    if head.sample:  # the largest logit after Gumbel noise is a sample
        draws = graph.add("RandomUniformLike", logits, low=SMALLEST_DRAW)
        noise = graph.add("Log", graph.add("Neg", graph.add("Log", draws)))
        logits = graph.add("Sub", logits, _scaled(graph, noise, temperature))
    if head.allowed:
        mask = graph.columns(MASK, head.allowed.start, head.allowed.stop)
        logits = graph.add(
            "Where", graph.add("Cast", mask, to=TensorProto.BOOL), logits, -FLOAT_MAX
        )
    return graph.add("Cast", graph.add("ArgMax", logits, axis=1, keepdims=1), to=TensorProto.FLOAT)


def _amounts(graph: Graph, values: str, head: Amounts, temperature: str | None) -> str:
    amounts = graph.add("Gemm", values, head.weight, head.bias, transB=1)
    if head.deviations is not None:
        noise = graph.add("Mul", graph.add("RandomNormalLike", amounts), head.deviations)
        amounts = graph.add("Add", amounts, _scaled(graph, noise, temperature))
    if np.isfinite(head.limits).all():
        return graph.add("Clip", amounts, -1.0, 1.0)
    return graph.add("Max", graph.add("Min", amounts, head.limits), -head.limits)
