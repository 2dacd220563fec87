"""The batched environment: players in a link's matches, and whoever they play against."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Game, Ints, Players
from rinkside_envs.observer import observe_groups
from rinkside_envs.spaces import Groups
from rinkside_proto import End, Link
from rinkside_proto.errors import UserError
from rinkside_proto.table import CLIENT, Board, GameInfo, Records

Controller = Callable[[Board, Players, Records], None]
"""Plays from this end of the link: reads the board, and fills in these players' commands."""

Contestant = str | Controller
"""A controller, or the name of one of the host's built-in bots."""

_RUNNING, _CUT = End.RUNNING.value, End.CUT.value  # NumPy takes microseconds to examine an enum


class Env:
    """Call `begin`, then `step`. An ended match holds until `begin` names its slot again.

    A row is a player, which is a seat in a slot. By default there is one in each slot, so row and
    slot have the same number. After each step, for each row:

    - `terms[row, term]` is what the player earned in that step, before weighting;
    - `totals[row, term]` is the same over the match so far;
    - `end[row]` is its match's `End`, and `acting[row]` says whether its next action counts.
    """

    def __init__(self, game: Game, link: Link, players: Players | None = None) -> None:
        check_hosted(game.info, link.game)
        self.link = link
        self.slots = slots = np.arange(link.matches, dtype=np.int32)
        # With every seat at hand, a lone player takes them in turn and so meets both sides.
        seats = np.array(link.seats, np.int32)[slots % len(link.seats)]
        self.players = players or Players(slots, seats)
        self.size = len(self.players.slots)
        self.weights = game.weights()
        self.totals = np.zeros((self.size, len(game.rewards)), np.float32)
        self.terms = np.zeros_like(self.totals)
        self.end = np.full(self.size, End.CUT, np.int8)
        self.acting = np.zeros(self.size, bool)
        self._row_at = np.full(link.holders.shape, -1, np.int32)  # [slot, seat]
        self._row_at[self.players] = np.arange(self.size)
        self._match_end = np.full(link.matches, End.CUT, np.int8)
        self.spaces, self._task = game.spaces, game.task()
        self._seat_acting = link.board["seats"]["acting"]
        self._own_seats = np.ravel_multi_index(self.players, link.holders.shape)
        self._numbers = np.zeros(self.size, np.float32)  # of the matches that `totals` belongs to
        self._open = np.zeros(link.matches, bool)  # begun, and not yet reported as ended
        self._controlled: dict[Controller, NDArray[np.bool_]] = {}  # its [slot, seat] mask

    @property
    def rewards(self) -> Floats:
        """Of the last step, under `weights`."""
        return self.terms @ self.weights

    @property
    def returns(self) -> Floats:
        """Of the match so far, under `weights`."""
        return self.totals @ self.weights

    def rows_in(self, slots: Ints) -> Ints:
        rows = self._row_at[slots]
        return rows[rows >= 0]

    def begin(
        self,
        slots: Ints,
        seeds: NDArray[np.integer],
        opponent: Contestant | None,
        *,
        player: Contestant | None = None,
        options: Mapping[str, float] | None = None,
        delays: NDArray[np.integer] | int = 0,
    ) -> None:
        """Ask for new matches. Without a `player`, the caller plays the rows through `act`."""
        link = self.link
        link.request_match(slots, seeds)
        link.request["delay"][slots] = delays
        for option in link.game.options:
            link.request[option.name][slots] = (options or {}).get(option.name, option.default)
        self._open[slots] = True
        own = self._row_at[slots] >= 0
        for contestant, seats in ((player, own), (opponent, ~own)):
            which, seat = seats.nonzero()
            self._seat(contestant, slots[which], seat)

    def observe(self, out: Floats) -> None:
        self._task.observe(self.link.board, self.players, out)

    def observe_groups(self, out: Groups) -> None:
        observe_groups(self._task, self.spaces, self.link.board, self.players, out)

    def act(self, actions: Floats) -> None:
        self._task.command(self.link.board, self.players, actions, self.link.commands)

    def step(self) -> Ints:
        """Play one decision in every match. Returns the slots whose match has just ended."""
        link, match = self.link, self.link.board["match"]
        for controller, seats in self._controlled.items():
            slots, seat = (seats & (self._match_end == _RUNNING)[:, None]).nonzero()
            if len(slots):
                players = Players(slots.astype(np.int32), seat.astype(np.int32))
                controller(link.board, players, link.commands)
        link.step()
        self._count_rewards(match["number"].take(self.players.slots))
        end = self._match_end
        end[:] = match["end"]
        ending = self._open & (end != _RUNNING)
        # In real time a request takes a while, and until then the slot shows another match.
        if len(others := (match["number"] != link.request["number"]).nonzero()[0]):
            self.terms[self.rows_in(others.astype(np.int32))] = 0
            end[others], ending[others] = _CUT, False
        end.take(self.players.slots, out=self.end)
        np.logical_and(
            self._seat_acting.take(self._own_seats), self.end == _RUNNING, out=self.acting
        )
        self._open ^= ending
        return ending.nonzero()[0].astype(np.int32)

    def give_up(self, slots: Ints) -> None:
        """Treat these running matches as cut short here, and never report their end."""
        rows = self.rows_in(slots)
        self.end[rows], self.acting[rows] = _CUT, False
        self._match_end[slots], self._open[slots] = _CUT, False

    def results(self, rows: Ints) -> Floats:
        """For each of these players whose match is over: 1 if it won, -1 if it lost, or else 0."""
        return self.link.board["seats"]["result"][
            self.players.slots[rows], self.players.seats[rows]
        ]

    def _count_rewards(self, numbers: Floats) -> None:
        if len(fresh := (numbers != self._numbers).nonzero()[0]):
            self.totals[fresh], self._numbers[fresh] = 0, numbers[fresh]
        np.negative(self.totals, out=self.terms)
        self._task.tally(self.link.board, self.players, self.totals)
        self.terms += self.totals

    def _seat(self, contestant: Contestant | None, slots: Ints, seats: NDArray[np.intp]) -> None:
        for controller, held in list(self._controlled.items()):
            held[slots, seats] = False
            if not held.any():
                del self._controlled[controller]
        self.link.holders[slots, seats] = (
            self.link.game.holder(contestant) if isinstance(contestant, str) else CLIENT
        )
        if callable(contestant):
            held = self._controlled.setdefault(contestant, np.zeros(self.link.holders.shape, bool))
            held[slots, seats] = True


def every_seat(link: Link) -> Players:
    """A player on each seat that the link holds, in every match."""
    slots, seats = np.meshgrid(np.arange(link.matches), link.seats, indexing="ij")
    return Players(slots.ravel().astype(np.int32), seats.ravel().astype(np.int32))


def check_hosted(wanted: GameInfo, hosted: GameInfo) -> None:
    """Refuse a host whose state would mean something else than the task expects."""
    if (hosted.name, hosted.rules_version) != (wanted.name, wanted.rules_version):
        raise UserError(
            f"the host plays {hosted.name} with rules version {hosted.rules_version}, "
            f"not {wanted.name} with rules version {wanted.rules_version}"
        )
    if hosted != wanted:
        raise UserError(
            f"the host's {hosted.name} declares other channels, bots or timing than ours"
        )
