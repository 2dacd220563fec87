"""The built-in games as Gymnasium environments. docs/gymnasium.md lists their arguments."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Game, Ints, Players
from rinkside_envs.gym_base import RENDER_MODES, GymBase
from rinkside_envs.spaces import MASK
from rinkside_proto import End
from rinkside_proto.errors import UserError
from rinkside_proto.table import GameInfo

Info = dict[str, Any]
Flags = NDArray[np.bool_]


class GameEnv(gymnasium.Env[Floats, Any]):
    """One seat of a match against built-in bots. A step lasts until the player's next decision."""

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012 (as Gymnasium declares it)

    def __init__(
        self,
        game: str | Game,
        opponent: str | None = None,
        rewards: Mapping[str, float] | None = None,
        options: Mapping[str, float] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._base = base = GymBase(game, 1, rewards, options, render_mode)
        self._opponent = _choose_bot(opponent, base.game.info)
        self.metadata, self.render_mode = base.metadata, render_mode
        self.observation_space, self.action_space = base.observation_space, base.action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        super().reset(seed=seed)
        self._base.start(self._base.env.players.slots, self.np_random, self._opponent)
        self._paid = 0.0  # what is earned before the first decision comes with the first step
        self._wait_for_turn()
        return self._base.observe()[0], self._mask()

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Info]:
        base, env = self._base, self._base.env
        env.act(base.rows(action, 1))
        env.step()
        self._wait_for_turn()
        paid, self._paid = self._paid, float(env.returns[0])
        end = int(env.end[0])
        info = {"result": int(env.results(env.players.slots)[0])} if end else self._mask()
        return base.observe()[0], self._paid - paid, end == End.FINISHED, end == End.CUT, info

    def render(self) -> Any:
        return self._base.picture(0) if self.render_mode else None

    def _mask(self) -> Info:
        return {MASK: self._base.mask()[0]} if self._base.game.spaces.masked else {}

    def _wait_for_turn(self) -> None:
        env = self._base.env
        while not (env.acting[0] or env.end[0]):
            env.step()


class GameVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """Many matches, stepped as one batch. Neighbouring slots put the player on different seats."""

    def __init__(
        self,
        game: str | Game,
        num_envs: int = 1,
        opponent: str | None = None,
        rewards: Mapping[str, float] | None = None,
        options: Mapping[str, float] | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        self._base = base = GymBase(game, num_envs, rewards, options, render_mode)
        self._opponent = _choose_bot(opponent, base.game.info)
        self._mode = AutoresetMode(autoreset_mode)
        self._ended = np.empty(0, np.int32)  # in the last step
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = base.metadata | {"autoreset_mode": self._mode}
        self.single_observation_space = base.observation_space
        self.single_action_space = base.action_space
        self.observation_space = batch_space(base.observation_space, num_envs)
        self.action_space = batch_space(base.action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Floats, Info]:
        if not isinstance(seed, int | None):
            raise UserError(f"one whole number seeds all the matches, not {seed!r}")
        super().reset(seed=seed)
        slots = self._base.env.players.slots[(options or {}).get("reset_mask", slice(None))]
        self._base.start(slots, self.np_random, self._opponent)
        self._ended = np.setdiff1d(self._ended, slots)
        return self._base.observe(), self._turns()

    def step(self, actions: Any) -> tuple[Floats, Floats, Flags, Flags, Info]:
        base, env = self._base, self._base.env
        env.act(base.rows(actions, self.num_envs))
        if len(self._ended) and self._mode is AutoresetMode.NEXT_STEP:
            base.request(self._ended, self.np_random, self._opponent)
        ended = self._ended = env.step()
        rewards = env.rewards
        terminated, truncated = env.end == End.FINISHED.value, env.end == End.CUT.value
        info = self._conclude(ended) if len(ended) else {}
        return base.observe(), rewards, terminated, truncated, info | self._turns()

    def render(self) -> Any:
        return tuple(map(self._base.picture, range(self.num_envs))) if self.render_mode else None

    def _conclude(self, ended: Ints) -> Info:
        """The info of a step in which these matches ended."""
        base, env = self._base, self._base.env
        mask = np.zeros(self.num_envs, bool)
        mask[ended] = True
        info = {"result": env.results(env.players.slots).astype(int), "_result": mask}
        if self._mode is not AutoresetMode.SAME_STEP:
            return info
        last = np.full(self.num_envs, None, object)
        players = Players(ended, env.players.seats[ended])
        for slot, observation in zip(ended, base.observe(players), strict=True):
            last[slot] = observation
        base.start(ended, self.np_random, self._opponent)
        return {"final_obs": last, "_final_obs": mask, "final_info": info, "_final_info": mask}

    def _turns(self) -> Info:
        """Marks the matches in which it is not the player's turn, and gives any mask."""
        env = self._base.env
        waiting = ~env.acting & (env.end == End.RUNNING.value)
        info = {"waiting": waiting, "_waiting": waiting} if waiting.any() else {}
        if self._base.game.spaces.masked:
            info |= {MASK: self._base.mask(), f"_{MASK}": env.acting.copy()}
        return info


def _choose_bot(name: str | None, info: GameInfo) -> str | None:
    if name is None:
        return info.strongest_bot
    info.holder(name)  # refuses an unknown one
    return name
