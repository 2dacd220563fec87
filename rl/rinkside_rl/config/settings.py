"""Every setting of an experiment, with its default and limits. docs/settings.md explains each."""

import math
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    model_validator,
)

from rinkside_envs.external import PREFIXES, ZOO_PREFIX
from rinkside_proto import limits as link_limits
from rinkside_proto.errors import UserError
from rinkside_proto.udp import split_address

SELF = "self"  # as an opponent: the policy itself, and past versions of it
TRAIN, FROZEN = "train", "frozen"  # as a role's player
AUTO: Final = "auto"
MAX_WORKERS = 4_096
MAX_SLIDERS = 8
USUAL_DISCOUNT = 0.995
MIN_LOOKAHEAD = 10  # steps


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    return value


def _listed(value: Any) -> Any:
    """One value stands for a list of one."""
    return [value] if isinstance(value, str | int) else value


def _addresses(hosts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        distinct = {split_address(host) for host in hosts}
    except UserError as error:
        raise ValueError(str(error)) from error
    if len(distinct) < len(hosts):
        raise ValueError("Each host should be named once")
    return hosts


def _some_weight(mix: dict[str, float]) -> dict[str, float]:
    if not any(mix.values()):
        raise ValueError("At least one opponent should have a weight above 0")
    return mix


def _without_nulls(value: Any) -> Any:
    """`sliders.NAME=null` removes one."""
    return {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value


def _sound_sliders(sliders: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    if len(sliders) > MAX_SLIDERS:
        raise ValueError(f"There should be at most {MAX_SLIDERS} sliders")
    owners: dict[str, str] = {}
    for name, terms in sliders.items():
        if not (name.isidentifier() and len(name) <= link_limits.MAX_NAME_LENGTH):
            raise ValueError(f"The name {name!r} should be one word of letters, digits and _")
        if all(low == high for low, high in terms.values()):
            raise ValueError(f"The two ends of {name} should have different weights")
        for term in terms:
            if owners.setdefault(term, name) != name:
                raise ValueError(f"The term {term} should be in {owners[term]} or {name}, not both")
    return sliders


Auto = Literal["auto"]
Number = Annotated[float, BeforeValidator(_not_a_switch)]
Whole = Annotated[int, BeforeValidator(_not_a_switch)]
Count = Annotated[Whole, Field(ge=1)]
Positive = Annotated[Number, Field(gt=0)]
Weight = Annotated[Number, Field(ge=0)]
Share = Annotated[Number, Field(ge=0, le=1)]
Word = Annotated[str, Field(coerce_numbers_to_str=True)]
RewardWeight = Annotated[Number, Field(ge=-1e6, le=1e6)]
Rewards = dict[str, RewardWeight]
SliderWeights = Annotated[dict[str, tuple[RewardWeight, RewardWeight]], Field(min_length=1)]
Sliders = Annotated[
    dict[str, SliderWeights], BeforeValidator(_without_nulls), AfterValidator(_sound_sliders)
]
Opponent = str | Annotated[dict[str, Weight], AfterValidator(_some_weight)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Stop(Section):
    steps: Count | None = None
    seconds: Positive | None = None


class Model(Section):
    hidden: Annotated[
        tuple[Annotated[Count, Field(le=4_096)], ...],
        BeforeValidator(_listed),
        Field(min_length=1, max_length=8),
    ] = (128, 128)
    memory: Annotated[Whole, Field(ge=0, le=1_024)] = 0
    critic: Literal["own", "shared"] = "own"
    precision: Literal["auto", "fp32", "bf16"] = "auto"


class PPO(Section):
    lr: Positive = 2e-3
    epochs: Annotated[Count, Field(le=100)] | Auto = AUTO
    horizon: Annotated[Count, Field(le=4_096)] | Auto = AUTO
    batch: Annotated[Count, Field(le=2**22)] | Auto = AUTO
    minibatch: Count | Auto = AUTO
    discount: Share | Auto = AUTO
    gae_lambda: Share = 0.95
    clip: Positive = 0.2
    entropy: Weight = 0.025
    exploration: Weight = 1.0
    value_loss: Weight = 0.5
    max_gradient: Positive = 0.5
    decay_steps: Count | Auto = AUTO
    decay_floor: Share = 0.05

    def discount_for(self, time_limit: float = math.inf) -> float:
        """`auto` looks no further ahead than the steps after which matches are cut short.

        Beyond those, every value is only an estimate of other estimates.
        """
        if self.discount != AUTO:
            return self.discount
        return min(1 - 1 / max(time_limit, MIN_LOOKAHEAD), USUAL_DISCOUNT)


class LinkSettings(Section):
    max_delay: Share = 0.7  # of one decision
    delay_steps: Annotated[Whole, Field(ge=0)] = 0  # until the delay has grown to that
    datagram_bytes: (
        Annotated[
            Whole,
            Field(ge=link_limits.NETWORK_DATAGRAM_BYTES, le=link_limits.LOOPBACK_DATAGRAM_BYTES),
        ]
        | None
    ) = None

    def delay_at(self, steps: int) -> float:
        """The longest delay for matches that begin after so many steps of training."""
        return self.max_delay * (steps / self.delay_steps if steps < self.delay_steps else 1)


class Checkpoints(Section):
    seconds: Weight = 30.0
    keep: Count = 3


class Exam(Section):
    opponent: str = AUTO
    matches: Annotated[Whole, Field(ge=0, le=100_000)] = 200
    seconds: Positive = 60.0


class LeagueSettings(Section):
    pool: Annotated[Count, Field(le=256)] = 16
    snapshot_steps: Count | Auto = AUTO


class Until(Section):
    win_rate: Share | None = None
    steps: Count | None = None

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.win_rate is None and self.steps is None:
            raise ValueError("A stage should end at a win_rate, after a number of steps, or both")
        return self


class Stage(Section):
    until: Until
    opponent: Opponent | None = None
    options: dict[str, Number] = {}
    rewards: Rewards = {}


class HumanLimits(Section):
    reaction_seconds: Annotated[Number, Field(ge=0, le=2)] = 0
    changes_per_second: Annotated[Number, Field(ge=0.1)] | None = None


class LearnerSettings(Section):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    resources: dict[str, Positive] = {}  # custom Ray resources that its node must have


class Settings(Section):
    game: str = "polypuck"
    arguments: dict[str, JsonValue] = {}
    flatten: bool = False
    teams: tuple[Annotated[tuple[Word, ...], BeforeValidator(_listed)], ...] = ()
    command: tuple[Word, ...] = ()
    godot: str | None = None
    hosts: Annotated[tuple[str, ...], BeforeValidator(_listed), AfterValidator(_addresses)] = ()
    task: str | None = None
    opponent: Opponent = AUTO
    roles: dict[str, str] = {}
    options: dict[str, Number] = {}
    rewards: Rewards = {}
    sliders: Sliders = {}
    limits: HumanLimits = HumanLimits()
    imitate: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    seed: Annotated[Whole, Field(ge=0, lt=2**32)] = 1
    stop: Stop = Stop(steps=20_000_000, seconds=170)
    workers: Annotated[Count, Field(le=MAX_WORKERS)] | Auto = AUTO
    matches_per_worker: Annotated[Count, Field(le=link_limits.MAX_MATCHES)] | Auto = AUTO
    model: Model = Model()
    ppo: PPO = PPO()
    link: LinkSettings = LinkSettings()
    checkpoint: Checkpoints = Checkpoints()
    exam: Exam = Exam()
    league: LeagueSettings = LeagueSettings()
    curriculum: tuple[Stage, ...] = ()
    learner: LearnerSettings = LearnerSettings()
    sweep: dict[str, Any] | None = None  # checked by `rinkside sweep`, which alone reads it

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.command and self.godot:
            raise ValueError("set either command or godot, not both")
        if (self.arguments or self.flatten) and not self.game.startswith(PREFIXES):
            names = " or ".join(f"{prefix}..." for prefix in PREFIXES)
            raise ValueError(f"arguments and flatten are only for a game named {names}")
        if self.teams and not self.game.startswith(ZOO_PREFIX):
            raise ValueError(
                f"teams is only for a game named {ZOO_PREFIX}...; others declare theirs"
            )
        if self.hosts and self.workers not in (AUTO, len(self.hosts)):
            raise ValueError(
                f"workers is {self.workers}, but each of the {len(self.hosts)} hosts gets one"
            )
        return self


def given(value: int | Auto) -> int:
    """The user's own value, or 0 for `auto`."""
    return 0 if value == AUTO else value


def as_mix(opponent: Opponent) -> dict[str, float]:
    """Each opponent's share of the matches."""
    weights = {opponent: 1.0} if isinstance(opponent, str) else opponent
    return {name: weight / sum(weights.values()) for name, weight in weights.items() if weight}
