"""A policy as a Godot text resource, which a project export packs like any other.

It names no script and holds only metadata, so it loads wherever the addon lives. Values come in
fours and weights in 4 × 4 blocks, which the engine multiplies in one operation.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from rinkside_envs.game import Floats
from rinkside_rl.evaluation.difficulty import handicaps
from rinkside_rl.export.graph import (
    Amounts,
    Choose,
    Convolve,
    Dense,
    Inputs,
    Normalize,
    Pool,
    Remember,
    description,
    operations,
)
from rinkside_rl.model.policy import Policy

LANES = 4
SAMPLING_FORMAT = 2  # an addon that reads only format 1 would take the likeliest action
LAYER_NORM_FORMAT = 3  # and one that reads up to format 2 would skip the normalisation
ROLES_FORMAT = 5


def godot_resource(roles: Mapping[str, Policy]) -> bytes:
    """Of each role's policy. In a game without roles there is one, under the empty name."""
    each = {role: _entries(policy) for role, policy in roles.items()}
    number = max(ROLES_FORMAT, *(own["rinkside_format"] for own in each.values()))
    entries = each.get("", {"rinkside_format": number, "roles": each})
    header = '[gd_resource type="Resource" format=3]\n\n[resource]\n'
    # The inspector hides metadata that starts with "_", and so never draws the weights.
    return f"{header}metadata/_rinkside = {_literal(entries)}\n".encode()


def _entries(policy: Policy) -> dict[str, Any]:
    entries: dict[str, Any] = description(policy.metadata) | {"scale": {}, "layers": []}
    formats = [entries["rinkside_format"]]
    levels = handicaps(policy.metadata.calibration).values()
    entries["difficulties"] = [handicap._asdict() for handicap in levels]
    entries["deviations"] = np.exp(policy.weights.get("log_std", [])).tolist()
    if policy.metadata.stochastic:
        formats.append(SAMPLING_FORMAT)
    heads = []  # the addon runs them as its last layer
    for operation in operations(policy):
        match operation:
            case Inputs(_, Normalize() as scale):
                entries["scale"] = _scale(scale)
            case Convolve() | Pool():
                encoder = _grid(operation) if isinstance(operation, Convolve) else _pool(operation)
                entries.setdefault("encoders", {})[operation.name] = encoder
            case Remember(features, state):
                entries["gru"] = {"features": _layer(*features), "state": _layer(*state)}
            case Dense(weight, bias, None):
                entries["layers"].append(_layer(weight, bias))
            case Dense(weight, bias, epsilon):
                norm = {"width": len(bias), "epsilon": epsilon}
                entries["layers"].append(_layer(weight, bias) | {"norm": norm})
                formats.append(LAYER_NORM_FORMAT)
            case Choose(weight, bias) | Amounts(weight, bias):
                heads.append((weight, bias))
    entries["rinkside_format"] = max(formats)
    entries["layers"].append(_layer(*map(np.concatenate, zip(*heads, strict=True))))
    return entries


def _scale(scale: Normalize, repeats: int = 1) -> dict[str, Any]:
    mean, deviation = (np.tile(each, repeats) for each in scale[:2])
    return {"mean": _fours(mean), "deviation": _fours(deviation, 1), "limit": scale.limit}


def _grid(grid: Convolve) -> dict[str, Any]:
    """The scale is that of four cells, after which it repeats."""
    layers = [_layer(*linear) | shape._asdict() for shape, linear in grid.layers]
    return {"scale": _scale(grid.scale, LANES), "convolutions": layers}


def _pool(pool: Pool) -> dict[str, Any]:
    layers = {"first": pool.first, "context": pool.context, "second": pool.second}
    return {"scale": _scale(pool.scale)} | {k: _layer(*each) for k, each in layers.items() if each}


def _layer(weight: Floats, bias: Floats) -> dict[str, Any]:
    return {"weight": _blocks(weight), "bias": _fours(bias)}


def _padded(array: Floats, fill: float = 0) -> Floats:
    return np.pad(array, [(0, -size % LANES) for size in array.shape], constant_values=fill)


def _fours(values: Floats, fill: float = 0) -> Floats:
    return _padded(values, fill).reshape(-1, LANES)


def _blocks(weight: Floats) -> Floats:
    """Block by block along each row of blocks, and within a block column by column."""
    padded = _padded(weight)
    blocks = padded.reshape(len(padded) // LANES, LANES, -1, LANES)
    return blocks.transpose(0, 2, 3, 1).reshape(-1, LANES * LANES)


def _literal(value: object) -> str:
    if isinstance(value, np.ndarray):
        kind = "Vector4" if value.shape[1] == LANES else "Projection"
        rows = (", ".join(f"{number:.9g}" for number in row) for row in value)  # exact for float32
        return f"[{', '.join(f'{kind}({row})' for row in rows)}]"
    if isinstance(value, dict):
        pairs = (f"{_literal(key)}: {_literal(each)}" for key, each in value.items())
        return "{\n" + ",\n".join(pairs) + "\n}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False)
