"""Sliders: ranges of reward weights, over which one policy learns every style."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rinkside_envs.game import Floats
from rinkside_rl.config.settings import Settings

INPUT_SPAN = 4.0  # from one end to the other, around 0, so that a new network takes notice


@dataclass(frozen=True)
class Slider:
    weights: dict[str, tuple[float, float]]  # each term's, at 0 and at 1
    value: float = 0.5  # at which the policy plays


def sliders_of(settings: Settings) -> dict[str, Slider]:
    return {name: Slider(dict(weights)) for name, weights in settings.sliders.items()}


def input_names(sliders: Mapping[str, Slider]) -> tuple[str, ...]:
    return tuple(f"slider:{name}" for name in sliders)


def as_inputs(values: Floats) -> Floats:
    return (INPUT_SPAN * (values - 0.5)).astype(np.float32)


def weights_at(sliders: Mapping[str, Slider]) -> dict[str, float]:
    """Of the terms that they move, at their values."""
    return {
        term: low + slider.value * (high - low)
        for slider in sliders.values()
        for term, (low, high) in slider.weights.items()
    }
