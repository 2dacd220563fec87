"""Checks the settings that depend on the game, and fills in its defaults."""

import contextlib
import os
from pathlib import Path

from rinkside_envs.game import Game
from rinkside_envs.registry import game_names
from rinkside_envs.validation import check_names, check_options
from rinkside_proto.errors import ProtocolError, UserError, unknown
from rinkside_proto.limits import MAX_MATCHES
from rinkside_proto.table import GameInfo
from rinkside_proto.welcome import check_game
from rinkside_rl.config.settings import AUTO, SELF, Opponent, Settings, Stage, as_mix, given

MAX_FRAGMENT_BYTES = 2**30
BUILT_IN_MATCHES, EXTERNAL_MATCHES = 1_024, 64
PPO_WITH_AMOUNTS = {"lr": 1e-3}  # a small step moves a narrow normal distribution far
NOBODY = "nobody"  # the opponent in a game with one seat
IDLE = "an idle seat"  # the only fixed opponent in a game that has no bots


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
    if settings.exam.opponent == SELF:
        raise UserError("exam.opponent must stay fixed, so it cannot be 'self'")
    exam = settings.exam
    if exam.opponent != AUTO:
        exam = exam.model_copy(update={"opponent": _opponent("exam.opponent", exam.opponent, game)})
    defaults = PPO_WITH_AMOUNTS if game.spaces.amounts else {}
    resolved = {
        "ppo": settings.ppo.model_copy(
            update=defaults | settings.ppo.model_dump(exclude_unset=True)
        ),
        "exam": exam,
        "opponent": _opponent("opponent", settings.opponent, game),
        "options": {option.name: option.default for option in game.info.options} | settings.options,
        "rewards": dict(game.rewards) | settings.rewards,
        "curriculum": tuple(stages),
    }
    return settings.model_copy(update=resolved)


def check_choices(prefix: str, chosen: Settings | Stage, game: Game) -> None:
    check_names(f"{prefix}rewards", "reward term", chosen.rewards, game.rewards)
    check_options(f"{prefix}options", chosen.options, game.info)


def exam_opponent(settings: Settings, game: Game) -> str:
    """Who ranks this run's policies: its opponent if that is one fixed player, or the best bot."""
    if settings.exam.opponent != AUTO:
        return settings.exam.opponent
    first, *others = as_mix(settings.opponent)
    return first if first != SELF and not others else _strongest(game.info)


def _strongest(info: GameInfo) -> str:
    if info.seats == 1:
        return NOBODY
    return info.strongest_bot or SELF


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
    if (size := 4 * steps * game.spaces.size) > MAX_FRAGMENT_BYTES:
        raise UserError(
            f"ppo.batch, or ppo.horizon times matches_per_worker, is {steps:,} steps, whose "
            f"observations take {size / 2**30:.1f} GiB; the limit is 1 GiB"
        )


def _opponent(key: str, opponent: Opponent, game: Game) -> Opponent:
    """The same opponents, with saved policies named so that they are found from any folder."""
    if not isinstance(opponent, str):
        return {str(_opponent(key, name, game)): weight for name, weight in opponent.items()}
    if opponent == AUTO:
        return _strongest(game.info)
    names = (*game.info.bots, SELF) if game.info.seats > 1 else (NOBODY,)
    if opponent in names:
        return opponent
    if not os.path.exists(opponent):
        raise UserError(
            f"{key} is no file or folder, and an {unknown('opponent', opponent, names)}"
        )
    return str(Path(opponent).resolve())
