"""Turns what a user names as a player into something that plays."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from rinkside_envs.env import Contestant, Controller
from rinkside_envs.game import EXTERNAL, Game
from rinkside_envs.random_controller import RANDOM
from rinkside_envs.registry import game_names
from rinkside_proto.errors import UserError, unknown
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.games import attached, find_game, launch_command
from rinkside_rl.config.resolution import scripts
from rinkside_rl.config.settings import Settings
from rinkside_rl.evaluation.adjustment import UNCHANGED, Adjustment
from rinkside_rl.evaluation.difficulty import Delayed
from rinkside_rl.model.policy import Policy
from rinkside_rl.rollout.controllers import (
    PhaseController,
    beside,
    contestant_for,
    fixed_contestants,
)
from rinkside_rl.storage.location import fetched
from rinkside_rl.storage.policy_file import read_policy
from rinkside_rl.storage.run_folder import (
    SETTINGS,
    fitting_policy,
    policy_path,
    run_folder_of,
    saved_settings,
)

Player = str | Policy | tuple[Policy, ...]
"""A built-in bot's name, a policy, or one policy for each of the game's phases."""


def game_of(
    players: Sequence[str], experiment: str | None, address: str = ""
) -> tuple[Settings, Game]:
    """The experiment and game in which these players meet: as given, or the first saved one's.

    A policy file never says what to launch or import, since it may come from a stranger.
    """
    names = [
        fetched(name) for player in players for name in phase_policies(player).values() or [player]
    ]
    saved = next((Path(name) for name in names if os.path.exists(name)), None)
    if experiment or saved is None:
        settings = load_settings(experiment)
    else:
        metadata = read_policy(policy_path(saved)).metadata
        folder = run_folder_of(saved)
        settings = saved_settings(folder) if (folder / SETTINGS).is_file() else Settings()
        if metadata.game in game_names() and any(map(phase_policies, players)):
            settings = load_settings(None, [f"game={metadata.game}"])  # not one phase's drill
        elif settings.game == Settings().game != metadata.game:
            settings = Settings(game=metadata.game if metadata.game in game_names() else EXTERNAL)
    if address:
        settings = attached(settings, address)
    if settings.game == EXTERNAL and not (settings.hosts or launch_command(settings)):
        raise UserError(
            f"{saved} plays an external game; name its experiment file with --experiment"
        )
    return settings, find_game(settings)


def load_player(name: str, game: Game) -> Player:
    """A built-in bot's name, the policy in a file or a run folder, or a policy for each phase."""
    if name in game.info.bots or (name == RANDOM and not os.path.exists(name)):
        return name
    if parts := phase_policies(name):
        if set(parts) != set(game.phases):
            wanted = ",".join(f"{phase}=POLICY" for phase in game.phases)
            hint = f"write {wanted}" if wanted else f"{game.info.name} has no phases"
            raise UserError(f"{name} does not name one policy for each phase; {hint}")
        return tuple(fitting_policy(Path(fetched(parts[phase])), game) for phase in game.phases)
    if not os.path.exists(name := fetched(name)):
        raise UserError(
            f"there is no such file or folder, and an {unknown('bot', name, scripts(game.info))}"
        )
    return fitting_policy(Path(name), game)


def phase_policies(name: str) -> dict[str, str]:
    """Each phase's policy in `PHASE=POLICY,PHASE=POLICY`. Empty for any other player."""
    parts = [part.partition("=") for part in name.split(",")]
    if os.path.exists(name) or not all(phase.isidentifier() and path for phase, _, path in parts):
        return {}
    return {phase: path for phase, _, path in parts}


def contestant(
    player: Player, game: Game, adjustment: Adjustment = UNCHANGED, seed: int | None = None
) -> Contestant:
    """Without a seed, a policy that samples does so in a new way each time."""
    if isinstance(player, str):
        if adjustment:
            raise UserError(f"{adjustment.option} adjusts a policy, but {player} is a built-in bot")
        return contestant_for(player, game, seed=seed)
    policies = player if isinstance(player, tuple) else (player,)
    own = [
        contestant_for(adjustment.styled(each), game, adjustment.handicap(each).temperature, seed)
        for each in policies
    ]
    whole = PhaseController(cast(list[Controller], own), game) if own[1:] else own[0]
    return _delayed(whole, adjustment.handicap(policies[0]).delay, game)


def usual_rivals(
    player: Player, opponent: Player | None, game: Game, seed: int
) -> Contestant | None:
    """The opponent, but for the roles that were frozen or scripted in the player's training."""
    fixed = fixed_contestants(player, game, 0.0, seed) if isinstance(player, Policy) else {}
    return beside(fixed, contestant(opponent, game, seed=seed) if opponent else None, game)


def _delayed(own: Contestant, seconds: float, game: Game) -> Contestant:
    if isinstance(own, Mapping):
        return {
            role: each and _delayed(each, seconds, game.roles[role]) for role, each in own.items()
        }
    decisions = round(seconds * game.info.tick_rate / game.info.decision_ticks)
    # A choice that comes late may have become illegal.
    return (
        Delayed(own, decisions) if callable(own) and decisions and not game.spaces.masked else own
    )
