"""Serves a Gymnasium environment over the link, with one copy of it in each slot."""

import contextlib
import dataclasses
import functools
import os
import re
import sys
from typing import Any

import gymnasium
import numpy as np

from rinkside_envs.external import GYM_PREFIX, external_game
from rinkside_envs.external.gym_spaces import Actions, Observations, as_rewards
from rinkside_envs.external.gym_wrappers import freeze_statistics
from rinkside_envs.game import Game, Ints
from rinkside_envs.host import serve_launcher
from rinkside_envs.launcher import LOADING
from rinkside_proto.errors import UserError
from rinkside_proto.limits import MAX_NAME_LENGTH, MAX_TICK_RATE
from rinkside_proto.table import Board, Channel, End, Field, GameInfo, Records, as_floats

DEFAULT_TICK_RATE = 30  # matters only in real time

_copies = contextlib.ExitStack()  # closes every environment that this process has served


class GymSimulation:
    """A tick is one `step`. Termination finishes a match, and truncation cuts it short."""

    def __init__(self, name: str, board: Board) -> None:
        self.hidden: Board = {}
        self._envs, self._loading = [], True
        for number in range(len(board["match"])):
            print(f"{LOADING}copy {number + 1} of {name}", flush=True)
            self._envs.append(_copies.enter_context(_make(name)))
        freeze_statistics(self._envs)
        self._observations = Observations(self._envs[0].observation_space)
        self._actions = Actions(self._envs[0].action_space)
        self._match, self._seats = board["match"], board["seats"][:, 0]
        self._inputs = as_floats(board["observations"])
        self._totals = as_floats(board["rewards"])[:, 0]
        self._returns = np.zeros(len(self._envs))  # in 64 bits, so that rounding does not add up

    def start(self, slots: Ints) -> None:
        seeds = self._match["seed"][slots].astype(int).tolist()
        observations = []
        for slot, seed in zip(slots, seeds, strict=True):
            if self._loading:
                print(f"{LOADING}match {slot + 1}", flush=True)
            observations.append(self._envs[slot].reset(seed=seed)[0])
        self._inputs[slots], self._loading = self._observations.encode(observations), False
        self._totals[slots] = self._returns[slots] = 0
        self._seats["acting"][slots] = 1

    def advance(self, ticks: Ints, commands: Records) -> None:
        slots = ((ticks > 0) & (self._match["end"] == End.RUNNING.value)).nonzero()[0]
        if not len(slots):
            return
        actions = self._actions.decode(as_floats(commands)[slots])
        steps = [self._envs[s].step(a) for s, a in zip(slots.tolist(), actions, strict=True)]
        observations, rewards, terminated, truncated, _ = zip(*steps, strict=True)
        self._inputs[slots] = self._observations.encode(observations)
        self._returns[slots] += as_rewards(rewards)
        self._totals[:] = self._returns
        for flags, end in ((truncated, End.CUT), (terminated, End.FINISHED)):
            if any(flags):
                ended = slots[np.array(flags, bool)]
                self._match["end"][ended] = end
                self._seats["acting"][ended] = 0


@functools.cache
def gym_game(name: str) -> Game:
    """The environment with this id, as a game. `MODULE:ID` imports the module first."""
    with contextlib.redirect_stdout(sys.stderr), _make(name) as env:
        width, actions = Observations(env.observation_space).width, Actions(env.action_space)
        rate = env.metadata.get("render_fps") or DEFAULT_TICK_RATE
        full_name = env.spec.id if env.spec else name
    info = GameInfo(
        name=re.sub(r"[^\w./-]", "_", full_name)[:MAX_NAME_LENGTH],
        rules_version=1,  # an id carries its own version
        tick_rate=min(max(rate, 1), MAX_TICK_RATE),
        decision_ticks=1,
        seats=1,
        bots=(),
        channels=(
            Channel(8, "observations", (Field("observation"),), (1, width)),
            Channel(9, "rewards", (Field("reward"),), (1,)),
        ),
        commands=actions.fields,
    )
    simulation = functools.partial(GymSimulation, name)
    return dataclasses.replace(external_game(info), simulation=simulation)


def gym_command(game: str) -> list[str]:
    """How to serve `gym:ID`. An environment that cannot be served is refused here and now."""
    gym_game(name := game.removeprefix(GYM_PREFIX))
    return [sys.executable, "-P", "-m", __name__, name]


def _make(name: str) -> gymnasium.Env[Any, Any]:
    if ":" in name and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # last, so that a user's files shadow nothing
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        reason = str(error).partition(" was raised from the environment creator")[0]
        raise UserError(f"Gymnasium cannot make {name!r}: {reason}") from error


if __name__ == "__main__":
    serve_launcher(gym_game(sys.argv[1]), _copies.close)
