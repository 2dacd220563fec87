"""Turns what a user names as a player into something that plays."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import torch

from rinkside_envs.env import Contestant, Controller
from rinkside_envs.game import EXTERNAL, Game, PhasedTask, Players, game_names
from rinkside_proto.errors import UserError, unknown
from rinkside_proto.table import Board, Records
from rinkside_rl.difficulty import FULL_STRENGTH, LEVELS, Delayed
from rinkside_rl.experiment import change_settings, load_settings
from rinkside_rl.folder import SETTINGS, policy_path, saved_settings
from rinkside_rl.games import find_game, launch_command
from rinkside_rl.network import Network
from rinkside_rl.policy import Policy, check_fit, read_policy
from rinkside_rl.settings import AUTO, Settings

Player = str | Policy | tuple[Policy, ...]
"""A built-in bot's name, a policy, or one policy for each of the game's phases."""


class PolicyController:
    """Plays the most likely action, or samples one if the temperature is above 0."""

    def __init__(self, policy: Policy, game: Game, temperature: float = 0.0, seed: int = 0) -> None:
        self.network = Network.of(policy)
        self._task = game.task()
        self._inputs = len(game.spaces.observations)
        self._temperature = temperature
        self._generator = torch.Generator().manual_seed(seed)

    @torch.inference_mode()
    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        observations = np.empty((len(players.slots), self._inputs), np.float32)
        self._task.observe(board, players, observations)
        prediction = self.network(torch.from_numpy(observations))
        if self._temperature:
            actions = prediction.sample(self._generator, self._temperature)
        else:
            actions = prediction.likeliest()
        self._task.command(board, players, playable(actions, self.network), commands)


class SplitBrain:
    """Lets the task say which of several controllers plays each seat."""

    def __init__(self, brains: Sequence[Controller], game: Game) -> None:
        self._brains = brains
        self._task = cast(PhasedTask, game.task())

    def __call__(self, board: Board, players: Players, commands: Records) -> None:
        phases = self._task.phase(board, players)
        for phase, brain in enumerate(self._brains):
            if (theirs := phases == phase).any():
                brain(board, Players(players.slots[theirs], players.seats[theirs]), commands)


def playable(actions: torch.Tensor, network: Network) -> np.ndarray:
    """[action, player] as the network has them, to [player, action] as a task takes them."""
    rows = actions.numpy().T.copy()
    if amounts := len(network.log_std):
        rows[:, -amounts:] = rows[:, -amounts:].clip(-1, 1)
    return rows


def game_of(
    players: Iterable[str], experiment: str | None, address: str = ""
) -> tuple[Settings, Game]:
    """The experiment and game in which these players meet: as given, or the first saved one's.

    A policy file never says what to launch or import, since it may come from a stranger.
    """
    names = [name for player in players for name in brain_names(player).values() or [player]]
    saved = next((Path(name) for name in names if os.path.exists(name)), None)
    if experiment or saved is None:
        settings = load_settings(experiment)
    else:
        about = read_policy(policy_path(saved)).about
        folder = saved if saved.is_dir() else saved.parent
        settings = saved_settings(folder) if (folder / SETTINGS).is_file() else Settings()
        if settings.game == Settings().game != about.game:
            settings = Settings(game=about.game if about.game in game_names() else EXTERNAL)
    if address:
        settings = change_settings(
            settings, {"hosts": [address], "workers": AUTO, "command": [], "godot": None}
        )
    if settings.game == EXTERNAL and not (settings.hosts or launch_command(settings)):
        raise UserError(
            f"{saved} plays an external game; name its experiment file with --experiment"
        )
    return settings, find_game(settings)


def load_player(name: str, game: Game) -> Player:
    """A built-in bot's name, the policy in a file or a run folder, or a policy for each phase."""
    if name in game.info.bots:
        return name
    if parts := brain_names(name):
        if set(parts) != set(game.phases):
            wanted = ",".join(f"{phase}=POLICY" for phase in game.phases)
            hint = f"write {wanted}" if wanted else f"{game.info.name} has no phases"
            raise UserError(f"{name} does not name one policy for each phase; {hint}")
        return tuple(_load_policy(parts[phase], game) for phase in game.phases)
    if not os.path.exists(name):
        raise UserError(
            f"there is no such file or folder, and an {unknown('bot', name, game.info.bots)}"
        )
    return _load_policy(name, game)


def brain_names(name: str) -> dict[str, str]:
    """Each phase's policy in `PHASE=POLICY,PHASE=POLICY`. Empty for any other player."""
    parts = [part.partition("=") for part in name.split(",")]
    if os.path.exists(name) or not all(phase.isidentifier() and path for phase, _, path in parts):
        return {}
    return {phase: path for phase, _, path in parts}


def contestant(player: Player, game: Game, difficulty: int = FULL_STRENGTH) -> Contestant:
    delay, temperature = LEVELS[difficulty]
    if isinstance(player, str):
        if difficulty != FULL_STRENGTH:
            raise UserError(f"--difficulty weakens a policy, but {player} is a built-in bot")
        return player
    controller: Controller = (
        PolicyController(player, game, temperature)
        if isinstance(player, Policy)
        else SplitBrain([PolicyController(brain, game, temperature) for brain in player], game)
    )
    decisions = round(delay * game.info.tick_rate / game.info.decision_ticks)
    return Delayed(controller, decisions) if decisions else controller


def _load_policy(name: str, game: Game) -> Policy:
    path = policy_path(Path(name))
    policy = read_policy(path)
    check_fit(policy, game, path)
    return policy
