"""What the Gymnasium and PettingZoo environments share: matches of a game, in this process."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from rinkside_envs.env import Env
from rinkside_envs.game import Floats, Game, Ints, Players, Spaces
from rinkside_envs.local_link import LocalLink
from rinkside_envs.observer import flattened
from rinkside_envs.registry import load_game
from rinkside_envs.seating import every_seat, one_seat
from rinkside_envs.spaces import MASK
from rinkside_envs.validation import check_names, check_options
from rinkside_proto.errors import UserError, unknown
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import FLOAT_MAX

RENDER_MODES = ["rgb_array"]


class GymBase:
    def __init__(
        self,
        game: str | Game,
        matches: int,
        rewards: Mapping[str, float] | None,
        options: Mapping[str, float] | None,
        render_mode: str | None,
        all_seats: bool = False,
    ) -> None:
        self.game = game = flattened(load_game(game) if isinstance(game, str) else game)
        self.task = game.task()
        if render_mode and render_mode not in RENDER_MODES:
            raise UserError(unknown("render mode", render_mode, RENDER_MODES))
        check_names("rewards", "reward term", rewards or {}, game.rewards)
        check_options("options", options or {}, game.info)
        self.metadata: dict[str, Any] = {
            "name": game.info.name,
            "render_modes": RENDER_MODES,
            "render_fps": game.info.tick_rate / game.info.decision_ticks,
        }
        self.observation_space = spaces.Box(-FLOAT_MAX, FLOAT_MAX, (len(game.spaces.observations),))
        self.action_space = _action_space(game.spaces)
        self.link = LocalLink(game, matches)
        self.env = Env(game, self.link, (every_seat if all_seats else one_seat)(self.link))
        self.env.weights = game.weights(rewards)
        self._options = options
        self._choices = np.array([len(choices) for choices in game.spaces.actions.values()])
        self._limits = game.spaces.amount_limits
        self._begun = False

    def request(self, slots: Ints, random: np.random.Generator, opponent: str | None) -> None:
        """Have the next step start new matches in these slots."""
        seeds = random.integers(MAX_WHOLE_NUMBER, size=len(slots))
        self.env.begin(slots, seeds, opponent, options=self._options)
        self._begun = True

    def start(self, slots: Ints, random: np.random.Generator, opponent: str | None) -> None:
        """Start new matches in these slots now, while the others stand still."""
        self.request(slots, random, opponent)
        self.link.paused = True
        self.env.step()
        self.link.paused = False

    def rows(self, actions: Any, players: int) -> Floats:
        """Actions from the action space, one for each player, as a task takes them."""
        if not self._begun:
            raise ResetNeeded("call reset before step")
        branches, width = len(self._choices), self.game.spaces.action_width
        if isinstance(self.action_space, spaces.Tuple):
            actions = np.concatenate(actions, axis=-1)
        rows = np.array(actions, np.float32, ndmin=2)
        if rows.shape != (players, width):
            raise UserError(
                f"the actions have the shape {rows.shape}, but should be {players} of "
                f"{self.action_space}"
            )
        choices, amounts = rows[:, :branches], rows[:, branches:]
        valid = np.floor(np.minimum(np.maximum(choices, 0), self._choices - 1)) == choices
        if not valid.all() or np.isnan(amounts).any():
            wrong = rows[~valid.all(axis=1) | np.isnan(amounts).any(axis=1)][0]
            raise UserError(f"the action {wrong.tolist()} is not in {self.action_space}")
        if amounts.size:
            amounts.clip(-self._limits, self._limits, out=amounts)
        return rows

    def observe(self, players: Players | None = None) -> Floats:
        """A new array each time, since callers keep what they are given."""
        players = players or self.env.players
        observations = np.empty((len(players.slots), *self.observation_space.shape), np.float32)
        self.task.observe(self.link.board, players, observations)
        return observations

    def mask(self) -> NDArray[np.bool_]:
        """[player, choice] through all the branches."""
        self.env.observe_groups(groups := self.game.spaces.allocate(self.env.size))
        return groups[MASK]

    def picture(self, slot: int) -> NDArray[np.uint8]:
        from rinkside_envs.viewer.gif import still  # needs the extra `viewer`

        return np.array(still(self.game.info, self.link.board, slot))


def _action_space(declared: Spaces) -> spaces.Space[Any]:
    parts: list[spaces.Space[Any]] = []
    if declared.actions:
        parts.append(spaces.MultiDiscrete([len(each) for each in declared.actions.values()]))
    if declared.amounts:
        parts.append(spaces.Box(-declared.amount_limits, declared.amount_limits))
    return spaces.Tuple(parts) if len(parts) > 1 else parts[0]
