"""Checks the settings that depend on the game, and fills in its defaults."""

import contextlib
import os
from collections.abc import Collection, Sequence
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_envs.random_controller import RANDOM
from rinkside_envs.registry import game_names
from rinkside_envs.seating import seats_of
from rinkside_envs.validation import check_names, check_options
from rinkside_proto.errors import ProtocolError, UserError, unknown
from rinkside_proto.limits import MAX_MATCHES
from rinkside_proto.table import GameInfo
from rinkside_proto.welcome import check_game
from rinkside_rl.config.settings import (
    AUTO,
    FROZEN,
    SELF,
    TRAIN,
    Opponent,
    Settings,
    Stage,
    as_mix,
    given,
)

MAX_FRAGMENT_BYTES = 2**30
BUILT_IN_MATCHES, EXTERNAL_MATCHES = 1_024, 64
PPO_WITH_AMOUNTS = {"lr": 1e-3}  # a small step moves a narrow normal distribution far
PPO_WITH_TEAMS = {"gae_lambda": 0.7}  # what the others do makes later rewards noisy
NOBODY = "nobody"  # the opponent where there is no seat for one
IDLE = "an idle seat"


def resolve(settings: Settings, game: Game) -> Settings:
    """Check the settings against the game, and fill in its defaults."""
    _check_size(settings, game)
    stages = []
    for number, stage in enumerate(settings.curriculum):
        key = f"curriculum.{number}."
        check_choices(key, stage, game)
        opponent = stage.opponent and _opponent(f"{key}opponent", stage.opponent, game)
        stages.append(stage.model_copy(update={"opponent": opponent}))
    check_choices("", settings, game)
    for name, terms in settings.sliders.items():
        check_names(f"sliders.{name}", "reward term", terms, game.rewards)
    middles = {t: sum(ends) / 2 for terms in settings.sliders.values() for t, ends in terms.items()}
    if settings.exam.opponent == SELF:
        raise UserError("exam.opponent must stay fixed, so it cannot be 'self'")
    exam = settings.exam
    if exam.opponent != AUTO:
        exam = exam.model_copy(update={"opponent": _opponent("exam.opponent", exam.opponent, game)})
    has_amounts = any(role.spaces.amounts for role in game.by_role.values())
    defaults = (PPO_WITH_AMOUNTS if has_amounts else {}) | (
        PPO_WITH_TEAMS if game.info.teams else {}
    )
    resolved = {
        "ppo": settings.ppo.model_copy(
            update=defaults | settings.ppo.model_dump(exclude_unset=True)
        ),
        "exam": exam,
        "opponent": _opponent("opponent", settings.opponent, game),
        "roles": _roles(settings, game),
        "options": {option.name: option.default for option in game.info.options} | settings.options,
        "rewards": dict(game.rewards) | settings.rewards | middles,
        "curriculum": tuple(stages),
    }
    return settings.model_copy(update=resolved)


def check_choices(prefix: str, chosen: Settings | Stage, game: Game) -> None:
    check_names(f"{prefix}rewards", "reward term", chosen.rewards, game.rewards)
    check_options(f"{prefix}options", chosen.options, game.info)


def only_imitates(settings: Settings) -> bool:
    """Of resolved settings: whether there are matches to imitate, and no reward beside them."""
    stages = (weight for stage in settings.curriculum for weight in stage.rewards.values())
    paid = settings.sliders or any((*settings.rewards.values(), *stages))
    return bool(settings.imitate) and not paid


def judging_weights(settings: Settings, game: Game) -> dict[str, float]:
    """For an exam or an evaluation. A run that only imitates is judged by the game's own."""
    return dict(game.rewards if only_imitates(settings) else settings.rewards)


def scripts(info: GameInfo) -> tuple[str, ...]:
    """The players that need no policy: the game's bots, and one that acts at random."""
    return tuple(dict.fromkeys((*info.bots, RANDOM)))


def trained_roles(settings: Settings, game: Game) -> list[str]:
    return [role for role in game.by_role if settings.roles.get(role, TRAIN) == TRAIN]


def has_opponent(roles: Collection[str], game: Game) -> bool:
    """Whether a team that trains these roles leaves any seat that has no player of its own."""
    return len({*game.info.team_of[seats_of(game.info, roles)]}) > 1


def usual_opponent(game: Game) -> str:
    """Whom a policy is measured against where nobody is named."""
    if not game.info.has_rivals:
        return NOBODY
    may_idle = not (game.info.teams or game.roles or game.spaces.masked)
    return game.info.strongest_bot or (IDLE if may_idle else RANDOM)


def exam_opponent(settings: Settings, game: Game) -> str:
    """Who ranks this run's policies: its opponent if that is one fixed player, or the best bot."""
    if not has_opponent(trained_roles(settings, game), game):
        return NOBODY
    if settings.exam.opponent != AUTO:
        return settings.exam.opponent
    first, *others = as_mix(settings.opponent)
    return first if first != SELF and not others else usual_opponent(game)


def most_matches(game: Game) -> int:
    """The largest power of two that the link can carry."""
    for power in range(MAX_MATCHES.bit_length() - 1, 0, -1):
        with contextlib.suppress(ProtocolError):
            check_game(game.info, 2**power)
            return int(2**power)
    return 1


def match_limit(settings: Settings, game: Game) -> int:
    """How many matches an exam, a check or an evaluation may ask one game to hold."""
    usual = BUILT_IN_MATCHES if settings.game in game_names() else EXTERNAL_MATCHES
    return given(settings.matches_per_worker) or min(usual, most_matches(game))


def _check_size(settings: Settings, game: Game) -> None:
    matches = given(settings.matches_per_worker) or 1
    try:
        check_game(game.info, matches)
    except ProtocolError as error:
        raise UserError(f"matches_per_worker is too large for this game: {error}") from error
    steps = max(given(settings.ppo.horizon) * matches, given(settings.ppo.batch))
    if (size := 4 * steps * game.observation_size) > MAX_FRAGMENT_BYTES:
        raise UserError(
            f"ppo.batch, or ppo.horizon times matches_per_worker, is {steps:,} steps, whose "
            f"observations take {size / 2**30:.1f} GiB; the limit is 1 GiB"
        )


def _opponent(key: str, opponent: Opponent, game: Game) -> Opponent:
    """The same opponents, with saved policies named so that they are found from any folder."""
    if not isinstance(opponent, str):
        return {str(_opponent(key, name, game)): weight for name, weight in opponent.items()}
    if opponent == AUTO:
        return game.info.strongest_bot or (SELF if game.info.has_rivals else NOBODY)
    names = (*scripts(game.info), SELF) if game.info.has_rivals else (NOBODY,)
    return _name_or_path(key, "opponent", opponent, names)


def _roles(settings: Settings, game: Game) -> dict[str, str]:
    if settings.roles and not game.roles:
        raise UserError(f"roles: {game.info.name} has none, since its seats are all alike")
    check_names("roles", "role", settings.roles, game.roles)
    if not trained_roles(settings, game):
        raise UserError(f"roles leaves none to learn; set one of them to {TRAIN}")
    names = (TRAIN, FROZEN, *scripts(game.info))
    return {
        role: _name_or_path(f"roles.{role}", "player", settings.roles.get(role, TRAIN), names)
        for role in game.roles
    }


def _name_or_path(key: str, kind: str, player: str, names: Sequence[str]) -> str:
    if player in names:
        return player
    if not os.path.exists(player):
        raise UserError(f"{key} is no file or folder, and an {unknown(kind, player, names)}")
    return str(Path(player).resolve())
