"""The part of a policy that plays, as plain arrays: it has no value head."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from rinkside_envs.game import Floats
from rinkside_rl.policy import MAX_DEVIATIONS, About, Policy

FORMAT = 1  # of every export's description and layout


class Layer(NamedTuple):
    weight: Floats  # [output, input]
    bias: Floats


class Scale(NamedTuple):
    """An input becomes (input - mean) / deviation, clipped to ±limit."""

    mean: Floats
    deviation: Floats
    limit: float


@dataclass(frozen=True, eq=False)
class Blueprint:
    about: About
    scale: Scale | None
    trunk: tuple[Layer, ...]  # a ReLU follows each
    head: Layer  # each branch's logits, then the amounts
    deviations: Floats | None  # of the amounts, if the policy samples

    @classmethod
    def of(cls, policy: Policy) -> Self:
        about, weights = policy.about, policy.weights
        scale = None
        if about.spaces.normalize:
            scale = Scale(weights["inputs.mean"], weights["inputs.deviation"], MAX_DEVIATIONS)
        trunk = tuple(
            Layer(weights[f"trunk.{number}.weight"], weights[f"trunk.{number}.bias"])
            for number in range(len(about.hidden))
        )
        head = Layer(weights["head.weight"][:-1], weights["head.bias"][:-1])  # the value is last
        return cls(
            about, scale, trunk, head, np.exp(weights["log_std"]) if about.stochastic else None
        )

    @property
    def description(self) -> dict[str, Any]:
        """What a game needs to know to feed it and to obey it."""
        about, spaces = self.about, self.about.spaces
        return {
            "rinkside_format": FORMAT,
            "game": about.game,
            "rules_version": about.rules_version,
            "observations_version": spaces.version,
            "steps": about.steps,
            "observations": spaces.observations,
            # A list, because not every JSON reader keeps the order of an object's keys.
            "branches": [{"name": name, "choices": each} for name, each in spaces.actions.items()],
            "amounts": spaces.amounts,
        } | ({"stochastic": True} if about.stochastic else {})
