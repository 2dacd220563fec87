"""A measured scale of strength, from 0 to 1, along which a policy chooses ever more carefully."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Calibration:
    """Both tuples run over evenly spaced strengths. Between those, values are linear."""

    against: str
    measure: Literal["win_rate", "mean_return"]
    temperatures: tuple[
        float, ...
    ]  # the factor on the policy's noise; 0 takes the likeliest action
    results: tuple[float, ...]

    def temperature(self, strength: float) -> float:
        return _at(strength, self.temperatures)

    def result(self, strength: float) -> float:
        return _at(strength, self.results)


def _at(strength: float, values: tuple[float, ...]) -> float:
    return float(np.interp(strength, np.linspace(0, 1, len(values)), values))
