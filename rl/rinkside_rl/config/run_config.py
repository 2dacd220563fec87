"""Divides a run's resolved settings among the parts, so that each gets only its own."""

import math
from collections.abc import Mapping
from typing import NamedTuple, Self

from rinkside_envs.connection import Endpoint
from rinkside_envs.game import Game
from rinkside_rl.config.games import launch_command, locate
from rinkside_rl.config.resolution import (
    NOBODY,
    exam_opponent,
    has_opponent,
    judging_weights,
    match_limit,
    most_matches,
    scripts,
    trained_roles,
)
from rinkside_rl.config.settings import (
    AUTO,
    PPO,
    SELF,
    TRAIN,
    LearnerSettings,
    LinkSettings,
    Settings,
    Stop,
    Until,
    as_mix,
    given,
)

# However slow the game, a run with a time limit gets about this many updates.
MIN_UPDATES, MIN_WAIT_SECONDS = 4, 5.0


class Conditions(NamedTuple):
    """What matches are played under in one stage of the curriculum."""

    opponents: Mapping[str, float]  # each one's share of the matches
    options: Mapping[str, float]
    rewards: Mapping[str, float]
    until: Until | None = None  # the last stage has no end


class RolloutConfig(NamedTuple):
    endpoints: tuple[Endpoint, ...]  # one for each worker, or one for all; each sets its matches
    seed: int
    matches: int  # of each worker; 0 stands for auto, as in the next
    horizon: int
    most_matches: int  # that the link can carry
    usual_horizon: int  # which `auto` aims at
    max_seconds: float  # after which a slow game's fragment, and its batch, end early
    precision: str
    link: LinkSettings


class ExamConfig(NamedTuple):
    endpoint: Endpoint
    opponent: str
    matches: int
    seconds: float
    options: Mapping[str, float]
    rewards: Mapping[str, float]
    fixed_roles: Mapping[str, str]  # each one's player

    @classmethod
    def of(cls, settings: Settings, game: Game) -> Self | None:
        """None if the exam is switched off, or there is no way to launch a game for it."""
        exam, opponent = settings.exam, exam_opponent(settings, game)
        if not (exam.matches and launch_command(settings)):
            return None
        endpoint = locate(settings, match_limit(settings, game))
        fixed = {role: player for role, player in settings.roles.items() if player != TRAIN}
        terms = settings.options, judging_weights(settings, game), fixed
        return cls(endpoint, opponent, exam.matches, exam.seconds, *terms)


class Resources(NamedTuple):
    workers: int  # 0 stands for auto
    hosts: tuple[str, ...]
    learner: LearnerSettings

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(len(settings.hosts) or given(settings.workers), settings.hosts, settings.learner)


class RunConfig:
    """A run that is given a `budget` plans for that, and ends only when its caller says so."""

    def __init__(self, settings: Settings, game: Game, budget: Stop | None = None) -> None:
        self.settings, self.game = settings, game
        self.budget, self.stop = budget or settings.stop, Stop() if budget else settings.stop
        self.stages = _stages(settings, game)
        self.resources = Resources.of(settings)
        self.exam = ExamConfig.of(settings, game)
        names = {name for stage in self.stages for name in stage.opponents}
        one_team = names <= {*game.info.bots} and not game.roles
        hosts = range(len(settings.hosts) or 1)
        endpoints = tuple(locate(settings, 1, host, one_team) for host in hosts)
        seconds = max((self.stop.seconds or math.inf) / MIN_UPDATES, MIN_WAIT_SECONDS)
        self.rollout = RolloutConfig(
            endpoints,
            settings.seed,
            given(settings.matches_per_worker),
            given(settings.ppo.horizon),
            most_matches(game),
            _usual_horizon(settings.ppo),
            seconds,
            settings.model.precision,
            settings.link,
        )


def saved_opponents(settings: Settings, game: Game) -> set[str]:
    """The paths of the policies that a run plays against, in training or in its exam."""
    names = {name for stage in _stages(settings, game) for name in stage.opponents}
    return {*names, settings.exam.opponent} - {AUTO, SELF, NOBODY, *scripts(game.info)}


def _usual_horizon(ppo: PPO) -> int:
    """Long enough for most of what an advantage looks ahead to."""
    return given(ppo.horizon) or (32 if ppo.discount_for() * ppo.gae_lambda > 0.9 else 16)


def _stages(settings: Settings, game: Game) -> tuple[Conditions, ...]:
    """After the curriculum, the experiment's own values apply."""
    own = Conditions(as_mix(settings.opponent), settings.options, settings.rewards)
    stages = (
        Conditions(
            as_mix(stage.opponent or settings.opponent),
            settings.options | stage.options,
            settings.rewards | stage.rewards,
            stage.until,
        )
        for stage in settings.curriculum
    )
    if has_opponent(trained_roles(settings, game), game):
        return (*stages, own)
    return tuple(stage._replace(opponents={NOBODY: 1.0}) for stage in (*stages, own))
