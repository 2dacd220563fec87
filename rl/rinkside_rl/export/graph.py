"""The part of a policy that plays, as a list of operations that each writer translates."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from rinkside_envs.game import Floats
from rinkside_envs.spaces import MASK
from rinkside_rl.model.policy import Metadata, Policy, Tensors
from rinkside_rl.model.spec import (
    INPUTS,
    MAX_CELL_DEVIATIONS,
    MAX_DEVIATIONS,
    NORM_EPSILON,
    Convolution,
    Group,
)

FORMAT = 1  # of every export's description and layout
GROUPS_FORMAT = 4  # of one that takes more than a flat list, or has an unbounded amount
DESIGN_FORMAT = 6  # of one that has sliders or limits


class Normalize(NamedTuple):
    """A value becomes (value - mean) / deviation, clipped to ±limit."""

    mean: Floats
    deviation: Floats
    limit: float


class Linear(NamedTuple):
    weight: Floats  # [output, input]
    bias: Floats


class Inputs(NamedTuple):
    """The first features are the flat list."""

    width: int
    scale: Normalize | None


class Convolve(NamedTuple):
    """Adds a grid's features. Each layer is over patches of [row, column, layer], with a ReLU."""

    name: str
    scale: Normalize
    layers: list[tuple[Convolution, Linear]]


class Pool(NamedTuple):
    """Adds a list's features: the maximum, and the sum over 1 more than the number of entities.

    Both are of relu(second(relu(first(entity) + context(flat list)))).
    """

    name: str
    scale: Normalize
    first: Linear
    context: Linear | None
    second: Linear


class Remember(NamedTuple):
    """Adds the next state of a GRU that reads the features. Its gates are reset, update and new."""

    features: Linear
    state: Linear


class Dense(NamedTuple):
    """A linear layer, and then a ReLU.

    With an `epsilon`, the values between the two are divided by sqrt(their mean square + epsilon).
    """

    weight: Floats  # [output, input]
    bias: Floats
    epsilon: float | None = None


class Choose(NamedTuple):
    """Outputs one branch's choice, from these logits. The values stay as they are."""

    weight: Floats
    bias: Floats
    sample: bool
    allowed: slice | None  # its part of the mask


class Amounts(NamedTuple):
    """Outputs the amounts, from these means, clipped to ±limits."""

    weight: Floats
    bias: Floats
    deviations: Floats | None  # of the noise, if it samples
    limits: Floats


Operation = Inputs | Convolve | Pool | Remember | Dense | Choose | Amounts


def operations(policy: Policy) -> Iterator[Operation]:
    spec, weights = policy.spec, policy.weights
    sample = policy.metadata.stochastic or bool(policy.metadata.calibration)
    spaces = policy.metadata.spaces
    yield from (_encoder(group, weights) for group in spec.groups)
    if spec.memory:
        parts = (
            Linear(weights[f"memory.weight_{k}"], weights[f"memory.bias_{k}"]) for k in ("ih", "hh")
        )
        yield Remember(*parts)
    for number in range(len(spec.hidden)):
        weight, bias = weights[f"trunk.{number}.weight"], weights[f"trunk.{number}.bias"]
        if spec.layer_norm:  # subtracting the values' mean is linear, so the weights can do it
            weight, bias = (each - each.mean(0) for each in (weight, bias))
        yield Dense(weight, bias, NORM_EPSILON if spec.layer_norm else None)
    weight, bias = weights["head.weight"], weights["head.bias"]
    for logits in spec.logits:
        yield Choose(weight[logits], bias[logits], sample, logits if spaces.masked else None)
    if spec.amounts:
        deviations = np.exp(weights["log_std"]) if sample else None
        yield Amounts(weight[spec.means], bias[spec.means], deviations, spaces.amount_limits)


def _encoder(group: Group, weights: Tensors) -> Inputs | Convolve | Pool:
    def scale(prefix: str, limit: float) -> Normalize:
        damping = weights.get(f"{prefix}.damping", np.ones(1, np.float32))
        deviation = (weights[f"{prefix}.deviation"] * damping).astype(np.float32)
        return Normalize(weights[f"{prefix}.mean"], deviation, limit)

    def linear(name: str) -> Linear:
        return Linear(*(weights[f"{group.prefix}.{name}.{part}"] for part in Linear._fields))

    if group.encoder == "grid":
        layers = [(each, linear(f"layers.{n}")) for n, each in enumerate(group.convolutions)]
        return Convolve(group.name, scale(f"{group.prefix}.scale", MAX_CELL_DEVIATIONS), layers)
    if group.encoder == "entities":
        context = linear("context") if f"{group.prefix}.context.bias" in weights else None
        own = scale(f"{group.prefix}.scale", MAX_DEVIATIONS)
        return Pool(group.name, own, linear("first"), context, linear("second"))
    normalized = group.encoder == "normalized"
    return Inputs(group.width, scale(INPUTS, MAX_DEVIATIONS) if normalized else None)


def description(metadata: Metadata) -> dict[str, Any]:
    """What a game needs to know to feed a policy and to obey it."""
    spaces = metadata.spaces
    optional = {
        "grids": [
            {"name": grid.name, "height": grid.height, "width": grid.width, "layers": grid.layers}
            for grid in spaces.grids
        ],
        "entities": [{"name": each.name, "features": each.features} for each in spaces.entities],
        "masked": MASK in spaces.groups,
        "memory": metadata.memory,
        "unbounded": spaces.unbounded,
    }
    present = {key: value for key, value in optional.items() if value}
    known = {key: getattr(metadata, key) for key in ("tick_rate", "decision_ticks", "ranges")}
    design = {"sliders": [*metadata.sliders], "limits": metadata.limits and asdict(metadata.limits)}
    known |= design | {"strength": metadata.calibration and asdict(metadata.calibration)}
    number = DESIGN_FORMAT if any(design.values()) else GROUPS_FORMAT if present else FORMAT
    return (
        {
            "rinkside_format": number,
            "game": metadata.game,
            "rules_version": metadata.rules_version,
            "observations_version": spaces.version,
            "steps": metadata.steps,
            "observations": spaces.observations,
            # A list, because not every JSON reader keeps the order of an object's keys.
            "branches": [{"name": name, "choices": each} for name, each in spaces.actions.items()],
            "amounts": spaces.amounts,
        }
        | present
        | {key: value for key, value in known.items() if value}
        | ({"stochastic": True} if metadata.stochastic else {})
    )
