"""The part of a policy that plays, as a list of operations that each writer translates."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rinkside_envs.game import Floats
from rinkside_rl.model.policy import Metadata, Policy
from rinkside_rl.model.spec import MAX_DEVIATIONS, NORM_EPSILON

FORMAT = 1  # of every export's description and layout


class Normalize(NamedTuple):
    """A value becomes (value - mean) / deviation, clipped to ±limit."""

    mean: Floats
    deviation: Floats
    limit: float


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


class Amounts(NamedTuple):
    """Outputs the amounts, from these means, clipped to ±1."""

    weight: Floats
    bias: Floats
    deviations: Floats | None  # of the noise, if it samples


Operation = Normalize | Dense | Choose | Amounts


def operations(policy: Policy) -> Iterator[Operation]:
    spec, weights, sample = policy.spec, policy.weights, policy.metadata.stochastic
    for name, encoder, _ in spec.groups:
        if encoder == "normalized":
            yield Normalize(weights[f"{name}.mean"], weights[f"{name}.deviation"], MAX_DEVIATIONS)
    for number in range(len(spec.hidden)):
        weight, bias = weights[f"trunk.{number}.weight"], weights[f"trunk.{number}.bias"]
        if spec.layer_norm:  # subtracting the values' mean is linear, so the weights can do it
            weight, bias = (each - each.mean(0) for each in (weight, bias))
        yield Dense(weight, bias, NORM_EPSILON if spec.layer_norm else None)
    weight, bias = weights["head.weight"], weights["head.bias"]
    for logits in spec.logits:
        yield Choose(weight[logits], bias[logits], sample)
    if spec.amounts:
        deviations = np.exp(weights["log_std"]) if sample else None
        yield Amounts(weight[spec.means], bias[spec.means], deviations)


def description(metadata: Metadata) -> dict[str, Any]:
    """What a game needs to know to feed a policy and to obey it."""
    spaces = metadata.spaces
    return {
        "rinkside_format": FORMAT,
        "game": metadata.game,
        "rules_version": metadata.rules_version,
        "observations_version": spaces.version,
        "steps": metadata.steps,
        "observations": spaces.observations,
        # A list, because not every JSON reader keeps the order of an object's keys.
        "branches": [{"name": name, "choices": each} for name, each in spaces.actions.items()],
        "amounts": spaces.amounts,
    } | ({"stochastic": True} if metadata.stochastic else {})
