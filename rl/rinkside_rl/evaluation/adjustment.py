"""How a user sets a trained policy: its sliders, and its strength or difficulty."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from rinkside_envs.validation import check_names
from rinkside_proto.errors import UserError
from rinkside_rl.evaluation.difficulty import FULL_STRENGTH, Handicap, handicaps
from rinkside_rl.model.policy import Policy


@dataclass(frozen=True)
class Adjustment:
    difficulty: int = FULL_STRENGTH
    strength: float | None = None
    sliders: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, difficulty: int, strength: float | None, settings: Sequence[str] | None) -> Self:
        """From the options of a command."""
        if strength is not None and difficulty != FULL_STRENGTH:
            raise UserError("give either --strength or --difficulty, which is five points on it")
        if strength is not None and not 0 <= strength <= 1:
            raise UserError(f"--strength is {strength:g}, but should be from 0 to 1")
        return cls(difficulty, strength, dict(map(_slider_value, settings or ())))

    def __bool__(self) -> bool:
        return self != Adjustment()

    @property
    def option(self) -> str:
        """One that the user gave."""
        return (
            "--set" if self.sliders else "--difficulty" if self.strength is None else "--strength"
        )

    def styled(self, policy: Policy) -> Policy:
        """With its sliders at these values."""
        sliders = policy.metadata.sliders
        if self.sliders and not sliders:
            raise UserError("--set moves a slider, and this policy was trained with none")
        check_names("--set", "slider", self.sliders, sliders)
        moved = {k: dataclasses.replace(sliders[k], value=v) for k, v in self.sliders.items()}
        return policy.changed(sliders=sliders | moved)

    def handicap(self, policy: Policy) -> Handicap:
        if self.strength is None:
            return handicaps(policy.metadata.calibration)[self.difficulty]
        if not (calibration := policy.metadata.calibration):
            raise UserError("--strength needs a measured policy; run `rinkside calibrate` on it")
        return Handicap(0, calibration.temperature(self.strength))


UNCHANGED = Adjustment()


def _slider_value(setting: str) -> tuple[str, float]:
    name, _, text = setting.partition("=")
    try:
        if 0 <= (value := float(text)) <= 1:
            return name.strip(), value
    except ValueError:
        pass
    raise UserError(f"--set {setting} should be SLIDER=VALUE, with a value from 0 to 1")
