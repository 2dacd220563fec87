"""Serves a Gymnasium environment over the link, with one copy of it in each slot."""

import contextlib
import dataclasses
import functools
import re
import reprlib
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from rinkside_envs.external import external_game
from rinkside_envs.external.gym_actions import METHOD, Actions, mask_of
from rinkside_envs.external.gym_observations import Observations
from rinkside_envs.external.gym_source import Source
from rinkside_envs.external.gym_wrappers import freeze_statistics
from rinkside_envs.game import Game, Ints
from rinkside_envs.host import serve_launcher
from rinkside_envs.launcher import LOADING
from rinkside_envs.spaces import MASK
from rinkside_proto.errors import GameError, ProtocolError, UserError
from rinkside_proto.limits import MAX_NAME_LENGTH, MAX_TICK_RATE
from rinkside_proto.table import (
    Board,
    Channel,
    End,
    Field,
    GameInfo,
    Records,
    as_floats,
    as_values,
)
from rinkside_proto.welcome import check_game

DEFAULT_TICK_RATE = 30  # matters only in real time

_copies = contextlib.ExitStack()  # closes every environment that this process has served


class GymSimulation:
    """A tick is one `step`. Termination finishes a match, and truncation cuts it short."""

    def __init__(self, source: Source, board: Board) -> None:
        self.hidden: Board = {}
        self._envs, self._loading = [], True
        for number in range(len(board["match"])):
            print(f"{LOADING}copy {number + 1} of {source.name}", flush=True)
            self._envs.append(_copies.enter_context(source.make()))
        freeze_statistics(self._envs)
        self._observations = Observations(self._envs[0].observation_space, source.flatten)
        self._actions = Actions(self._envs[0].action_space)
        self._match, self._seats = board["match"], board["seats"][:, 0]
        self._seen = [as_values(board[channel.name]) for channel in self._observations.channels]
        self._masks = board[MASK]["allowed"][:, 0] if MASK in board else None
        self._totals = as_floats(board["rewards"])[:, 0]
        self._returns = np.zeros(len(self._envs))  # in 64 bits, so that rounding does not add up

    def start(self, slots: Ints) -> None:
        seeds = self._match["seed"][slots].astype(int).tolist()
        firsts = []
        for slot, seed in zip(slots, seeds, strict=True):
            if self._loading:
                print(f"{LOADING}match {slot + 1}", flush=True)
            firsts.append(self._envs[slot].reset(seed=seed))
        self._totals[slots] = self._returns[slots] = 0
        self._seats["acting"][slots], self._loading = 1, False
        self._show(slots, *zip(*firsts, strict=True))

    def advance(self, ticks: Ints, commands: Records) -> None:
        slots = ((ticks > 0) & (self._match["end"] == End.RUNNING.value)).nonzero()[0]
        if not len(slots):
            return
        actions = self._actions.decode(as_floats(commands)[slots])
        steps = [self._envs[s].step(a) for s, a in zip(slots.tolist(), actions, strict=True)]
        observations, rewards, terminated, truncated, infos = zip(*steps, strict=True)
        self._returns[slots] += [r if isinstance(r, float) else as_number(r) for r in rewards]
        self._totals[:] = self._returns
        for flags, end in ((truncated, End.CUT), (terminated, End.FINISHED)):
            if any(flags):
                ended = slots[np.array(flags, bool)]
                self._match["end"][ended] = end
                self._seats["acting"][ended] = 0
        self._show(slots, observations, infos)

    def _show(self, slots: np.ndarray, observations: Sequence[Any], infos: Sequence[Any]) -> None:
        for seen, values in zip(self._seen, self._observations.encode(observations), strict=True):
            seen[slots] = values.reshape(-1, *seen.shape[1:])
        if self._masks is not None:
            for slot, observation, info in zip(slots.tolist(), observations, infos, strict=True):
                if self._seats["acting"][slot]:
                    mask = mask_of(self._envs[slot], observation, info)
                    self._masks[slot] = self._actions.allowed(mask)
        elif self._actions.choices and any(MASK in info for info in infos if info):
            raise GameError(f"info[{MASK!r}] came late in a match; give it from `reset` on")


@functools.cache
def gym_game(source: Source) -> Game:
    with contextlib.redirect_stdout(sys.stderr), source.make() as env:
        observations = Observations(env.observation_space, source.flatten)
        actions = Actions(env.action_space)
        masked = actions.choices and _gives_masks(env)
        name, metadata = env.spec.id if env.spec else source.name, env.metadata
    observations.tell_what_is_left_out()
    rewards = Channel(9, "rewards", (Field("reward"),), (1,))
    channels = (*observations.channels, rewards, *[actions.mask_channel(10)] * masked)
    info = declare(name, metadata, seats=1, channels=channels, commands=actions.fields)
    simulation = functools.partial(GymSimulation, source)
    return dataclasses.replace(external_game(info), simulation=simulation)


def declare(name: str, metadata: Mapping[str, Any], **declared: Any) -> GameInfo:
    """The handshake of an environment, for which a tick is a step."""
    info = GameInfo(
        name=re.sub(r"[^\w./-]", "_", name)[:MAX_NAME_LENGTH],
        rules_version=1,  # an id carries its own version
        tick_rate=min(max(metadata.get("render_fps") or DEFAULT_TICK_RATE, 1), MAX_TICK_RATE),
        decision_ticks=1,
        bots=(),
        **declared,
    )
    try:
        check_game(info, 1)
    except ProtocolError as error:
        raise UserError(f"the spaces of {name} cannot be used: {error}") from error
    return info


def gym_command(source: Source) -> list[str]:
    """How to serve it. An environment that cannot be served is refused here and now."""
    gym_game(source)
    return [sys.executable, "-P", "-m", __name__, *source.words]


def _gives_masks(env: gymnasium.Env[Any, Any]) -> bool:
    """No space declares a mask in `info`, so only a reset and a step can tell."""
    if env.has_wrapper_attr(METHOD):
        return True
    with contextlib.suppress(Exception):  # the host meets the same error, and reports it
        if mask_of(env, *env.reset(seed=0)) is not None:
            return True
        env.action_space.seed(0)
        return MASK in env.step(env.action_space.sample())[-1]
    return False


def as_number(reward: Any) -> float:
    """It may be any kind of number, or an array of one."""
    try:
        return float(np.asarray(reward).item())
    except (ValueError, TypeError) as error:
        raise GameError(f"a reward is {reprlib.repr(reward)}, but should be one number") from error


if __name__ == "__main__":
    serve_launcher(gym_game(Source(sys.argv[1], sys.argv[2], bool(sys.argv[3:]))), _copies.close)
