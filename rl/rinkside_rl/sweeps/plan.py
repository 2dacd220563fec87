"""Reads an experiment's `sweep` section, and finds its mistakes before Ray starts."""

import importlib.util
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator
from pydantic_core import to_jsonable_python

from rinkside_envs.game import Game
from rinkside_proto.errors import UserError
from rinkside_rl.config.experiment import change_settings
from rinkside_rl.config.games import find_game, launch_command
from rinkside_rl.config.resolution import IDLE, exam_opponent
from rinkside_rl.config.settings import AUTO, Count, Number, Section, Settings
from rinkside_rl.config.validation import validate
from rinkside_rl.sweeps.space import Choice, Dimension, Range, Space, Values
from rinkside_rl.train.first_policy import check_frozen_roles
from rinkside_rl.train.preparation import resolve_with_opponents

MAX_TRIALS = 1_000
MAX_VALUES = 1_000  # listed, over all parameters
MAX_ROUNDS = 100
DEFAULT_SAMPLES = 8
ASHA_ROUNDS = 3
PBT_ROUNDS = 10
SEEDS = 2**32

FIXED = {
    **dict.fromkeys(("game", "command", "godot", "hosts", "task"), "all trials play one game"),
    **dict.fromkeys(("teams", "roles"), "all trials train the same players"),
    "exam": "all trials sit the same exam",
    "stop": "trials are compared at equal steps",
    "sweep": "it describes the sweep itself",
}


class Span(Section):
    """A range, as it is written."""

    low: Number
    high: Number
    log: bool = False
    points: Annotated[Count, Field(ge=2, le=MAX_TRIALS)] = 3

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low should be below high")
        if self.log and self.low <= 0:
            raise ValueError("A log scale needs a low above 0")
        return self


class Sweep(Section):
    search: Literal["grid", "random", "optuna", "pbt"] = "grid"
    parameters: dict[str, Any] | None = None
    samples: Count | None = None
    seeds: Count = 1
    early_stopping: bool = False
    reduction: Annotated[Count, Field(ge=2, le=10)] = 2
    rounds: Annotated[Count, Field(le=MAX_ROUNDS)] | None = None
    parallel: Count | Literal["auto"] = "auto"


@dataclass(frozen=True)
class Plan:
    base: Settings  # the experiment without its sweep; it sets the exam
    game: Game
    sweep: Sweep
    space: Space

    @property
    def candidates(self) -> int:
        if self.sweep.search == "grid":
            return math.prod(len(dimension.grid()) for dimension in self.space.values())
        return self.sweep.samples or DEFAULT_SAMPLES

    @property
    def shares(self) -> list[float]:
        """How much of its training a trial has done at the end of each round."""
        sweep = self.sweep
        if sweep.early_stopping:
            return [sweep.reduction**-n for n in reversed(range(sweep.rounds or ASHA_ROUNDS))]
        rounds = sweep.rounds or (PBT_ROUNDS if sweep.search == "pbt" else 1)
        return [(n + 1) / rounds for n in range(rounds)]

    def seeds(self, values: Values) -> list[int]:
        first = int(float(values.get("seed", self.base.seed)))
        return [(first + n) % SEEDS for n in range(self.sweep.seeds)]

    def settings(self, values: Values) -> Settings:
        return resolve_with_opponents(change_settings(self.base, values), self.game)


def read_plan(settings: Settings) -> Plan:
    sweep = validate(Sweep, settings.sweep or {}, "sweep.")
    if not sweep.parameters:
        raise UserError(
            "there is nothing to sweep; list settings and their values under sweep.parameters, "
            "as in 'sweep.parameters.ppo.lr=[3e-4,1e-3]'"
        )
    base = settings.model_copy(update={"sweep": None})
    game = find_game(base)
    check_frozen_roles(base, None)
    plan = Plan(resolve_with_opponents(base, game), game, sweep, {})
    parameters = dict(_dotted(sweep.parameters))
    if sum(len(given) for given in parameters.values() if isinstance(given, list)) > MAX_VALUES:
        raise UserError(f"sweep.parameters lists over {MAX_VALUES:,} values; use ranges")
    plan.space.update({key: _dimension(key, given, plan) for key, given in parameters.items()})
    _check_search(plan)
    _check_exam(plan)
    return plan


def _dotted(parameters: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """`ppo: {lr: ...}` means `ppo.lr: ...`, as it does outside the sweep."""
    for key, given in parameters.items():
        section = key in Settings.model_fields and isinstance(given, dict) and given
        if section and not given.keys() & Span.model_fields.keys():
            yield from ((f"{key}.{name}", inner) for name, inner in given.items())
        else:
            yield key, given


def _dimension(key: str, given: Any, plan: Plan) -> Dimension:
    if reason := FIXED.get(key.partition(".")[0]):
        raise UserError(f"sweep.parameters: {key} cannot be swept, because {reason}")
    if isinstance(given, dict):
        return _range(key, given, plan)
    if given is None or given == []:
        raise UserError(f"sweep.parameters: {key} needs a list of values, or {{low: A, high: B}}")
    values = given if isinstance(given, list) else [given]
    for value in values:
        _try_value(key, value, plan)
    plain = to_jsonable_python(values)
    return Choice(tuple(value for n, value in enumerate(plain) if value not in plain[:n]))


def _range(key: str, given: dict[str, Any], plan: Plan) -> Range:
    if not {"low", "high"} <= given.keys():
        raise UserError(f"sweep.parameters: a range for {key} is written {{low: A, high: B}}")
    try:
        span = validate(Span, given)
    except UserError as error:
        raise UserError(f"sweep.parameters: the range of {key}: {error}") from None
    _try_value(key, given["low"], plan)
    taken = _try_value(key, given["high"], plan).model_dump()
    for part in key.split(".", 1):
        taken = taken[part]
    whole_options = [f"options.{field.name}" for field in plan.game.info.options if field.whole]
    whole = key in whole_options or not isinstance(taken, float)
    return Range(span.low, span.high, span.log, whole, span.points)


def _try_value(key: str, value: Any, plan: Plan) -> Settings:
    try:
        return plan.settings({key: value})
    except UserError as error:
        raise UserError(f"sweep.parameters: {error}") from None


def _check_search(plan: Plan) -> None:
    sweep, trials = plan.sweep, plan.candidates * plan.sweep.seeds
    if trials > MAX_TRIALS:
        raise UserError(f"this sweep has {trials:,} trials; the limit is {MAX_TRIALS:,}")
    if sweep.search == "grid" and sweep.samples:
        raise UserError(
            "a grid tries every combination; remove sweep.samples, or choose another sweep.search"
        )
    if sweep.search == "optuna" and not importlib.util.find_spec("optuna"):
        raise UserError("sweep.search is optuna, which needs: pip install 'rinkside[optuna]'")
    if sweep.search == "pbt" and sweep.early_stopping:
        raise UserError("pbt replaces its weak trials itself; remove sweep.early_stopping")
    if sweep.search == "pbt" and plan.candidates < 2:
        raise UserError("pbt needs a population: sweep.samples should be at least 2")
    if (sweep.search == "pbt" or sweep.early_stopping) and len(plan.shares) < 2:
        raise UserError("pbt and early stopping act between rounds: sweep.rounds should be over 1")
    if "seed" in plan.space and sweep.seeds > 1:
        raise UserError("set either sweep.seeds or sweep.parameters.seed, not both")
    if plan.base.hosts and sweep.parallel not in (AUTO, 1):
        raise UserError("trials take turns on the running hosts, so sweep.parallel should be 1")


def _check_exam(plan: Plan) -> None:
    base = plan.base
    if not (base.stop.steps or base.stop.seconds):
        raise UserError("a sweep's trials have to end: set stop.steps")
    if not base.exam.matches:
        raise UserError("the exam ranks a sweep's trials, so exam.matches should be above 0")
    if not launch_command(base):
        raise UserError("the exam that ranks the trials launches the game: set command or godot")
    if exam_opponent(base, plan.game) == IDLE:
        raise UserError(
            "this game has no built-in bot to rank the trials against; set exam.opponent to a "
            "saved policy, or to random"
        )
