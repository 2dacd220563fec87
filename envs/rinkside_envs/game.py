"""The two parts of a game, and what describes them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.spaces import NO_SPACES, Groups
from rinkside_envs.spaces import Spaces as Spaces  # where games and tasks import it from
from rinkside_proto.errors import UserError
from rinkside_proto.table import Board, GameInfo, Records

EXTERNAL = "external"  # stands for any game that describes itself in its handshake

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


class Simulation(Protocol):
    """The rules and the built-in bots. It lives in the host and knows nothing of rewards.

    It is built on the host's board and keeps the game's channels there up to date. Of the link's
    channels it reads `match` (seed, options, end) and `seats.holder`, and it writes `match.end`,
    `seats.acting` and `seats.result` (1 won, -1 lost, otherwise 0).
    """

    hidden: Board
    """The rest of each match's state, which is never sent: random numbers, bots' memory."""

    # For `rinkside record`, it may also have `orders`: the command[slot, seat] that is in force,
    # whether a client or one of its bots gave it.

    def start(self, slots: Ints) -> None:
        """Begin a match in each of these slots. The match depends on nothing earlier."""

    def advance(self, ticks: Ints, commands: Records) -> None:
        """Run each running match for its number of ticks, under commands[slot, seat].

        Splitting the ticks over several calls changes nothing. A bot ignores its seat's command.
        """


class Players(NamedTuple):
    """The seats that one policy plays: player p sits in match slots[p], on seats[p]."""

    slots: Ints
    seats: Ints


class Task(Protocol):
    """What a policy sees, earns and does. It lives in the worker and reads the mirrored board.

    A task keeps no state. Each method covers all players, and row p belongs to player p.
    """

    def observe(self, board: Board, players: Players, out: Floats) -> None:
        """Fill out[player, input]."""

    def tally(self, board: Board, players: Players, out: Floats) -> None:
        """Fill out[player, term] with each reward term's total so far in the match.

        A step's reward is the change in these totals, so a missed frame cannot lose any.
        """

    def command(self, board: Board, players: Players, actions: Floats, out: Records) -> None:
        """Turn actions[player] into out[slot, seat].

        An action is the index of a choice for each branch, then the amounts, from -1 to 1.
        """


class GroupedTask(Task, Protocol):
    """The task of spaces that have grids, entities or a mask."""

    def observe_groups(self, board: Board, players: Players, out: Groups) -> None:
        """Fill each out[name][player], in the shape that `Spaces.groups` gives."""


class PhasedTask(Task, Protocol):
    """The task of a game with `phases`, in each of which a different policy may play."""

    def phase(self, board: Board, players: Players) -> Ints:
        """Each player's phase, as an index into the game's `phases`."""


@dataclass(frozen=True)
class Game:
    """A game with `roles` has no spaces or task of its own: each role is a `Game` with those."""

    info: GameInfo
    spaces: Spaces
    rewards: Mapping[str, float]  # each term's default weight, in the order of `Task.tally`
    simulation: Callable[[Board], Simulation]
    task: Callable[[], Task]
    ratings: Mapping[str, float] = field(default_factory=dict)  # of the bots; they anchor others'
    phases: tuple[str, ...] = ()  # if there are any, the task is a PhasedTask
    position: tuple[str, str] | None = None  # the inputs, from -1 to 1, for where a player stands
    training_options: Mapping[str, float] = field(default_factory=dict)  # in training, these win
    objective: str | None = None  # the term that measures success, in a game with nothing to win
    unreported: tuple[str, ...] = ()  # terms that teach, but are no part of a reported return
    counters: tuple[str, ...] = ()  # channels that no rule reads, and so a replay may lack
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # amounts map onto them
    roles: Mapping[str, Game] = field(default_factory=dict)
    role: str = ""  # the one that this describes

    @classmethod
    def of_roles(
        cls,
        info: GameInfo,
        simulation: Callable[[Board], Simulation],
        roles: Mapping[str, Game],
    ) -> Game:
        """Roles share the weight of a term whose name they share."""
        if roles.keys() != {*info.roles}:
            raise UserError(f"{info.name} declares the roles {[*dict.fromkeys(info.roles)]}")
        rewards = {term: weight for role in roles.values() for term, weight in role.rewards.items()}
        named = {name: replace(role, role=name) for name, role in roles.items()}
        return cls(info, NO_SPACES, rewards, simulation, _no_task, roles=named)

    @property
    def by_role(self) -> Mapping[str, Game]:
        """Each role's game. Without roles there is one, under the empty name."""
        return self.roles or {self.role: self}

    @property
    def observation_size(self) -> int:
        """The most numbers that a player sees."""
        return max(role.spaces.size for role in self.by_role.values())

    def weights(self, chosen: Mapping[str, float] | None = None) -> Floats:
        """Of the reward terms, in their order: as chosen, or else the default."""
        return np.array(list({**self.rewards, **(chosen or {})}.values()), np.float32)


def _no_task() -> Task:
    raise UserError("this needs a game whose seats are all alike, and this one has roles")
