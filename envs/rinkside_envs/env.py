"""The batched environment: one player in each of a link's matches, and whoever it plays against."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Game, Ints, Players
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

    After each step, for each slot:

    - `terms[slot, term]` is what the player earned in that step, before weighting;
    - `totals[slot, term]` is the same over the match so far;
    - `end[slot]` is an `End`, and `acting[slot]` says whether the next action counts.
    """

    def __init__(self, game: Game, link: Link) -> None:
        check_hosted(game.info, link.game)
        self.link = link
        self.size = link.matches
        slots = np.arange(self.size, dtype=np.int32)
        # With every seat at hand, the player takes them in turn and so meets both sides.
        self.players = Players(slots, np.array(link.seats, np.int32)[slots % len(link.seats)])
        self.totals = np.zeros((self.size, len(game.rewards)), np.float32)
        self.terms = np.zeros_like(self.totals)
        self.end = np.full(self.size, End.CUT, np.int8)
        self.acting = np.zeros(self.size, bool)
        self._task = game.task()
        self._seat_acting = link.board["seats"]["acting"]
        self._own_seats = np.ravel_multi_index(self.players, link.holders.shape)
        self._numbers = np.zeros(self.size, np.float32)  # of the matches that `totals` belongs to
        self._open = np.zeros(self.size, bool)  # begun, and not yet reported as ended
        self._controlled: dict[Controller, NDArray[np.bool_]] = {}  # its [slot, seat] mask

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
        """Ask for new matches. Without a `player`, the caller plays that seat through `act`."""
        link = self.link
        link.request_match(slots, seeds)
        link.request["delay"][slots] = delays
        for option in link.game.options:
            link.request[option.name][slots] = (options or {}).get(option.name, option.default)
        self._open[slots] = True
        own = np.arange(link.game.seats) == self.players.seats[slots, None]
        for contestant, seats in ((player, own), (opponent, ~own)):
            which, seat = seats.nonzero()
            self._seat(contestant, slots[which], seat)

    def observe(self, out: Floats) -> None:
        self._task.observe(self.link.board, self.players, out)

    def act(self, actions: Floats) -> None:
        self._task.command(self.link.board, self.players, actions, self.link.commands)

    def step(self) -> Ints:
        """Play one decision in every match. Returns the slots whose match has just ended."""
        link, match = self.link, self.link.board["match"]
        for controller, seats in self._controlled.items():
            slots, seat = (seats & (self.end == _RUNNING)[:, None]).nonzero()
            if len(slots):
                players = Players(slots.astype(np.int32), seat.astype(np.int32))
                controller(link.board, players, link.commands)
        link.step()
        self._count_rewards(match["number"])
        self.end[:] = match["end"]
        stopped = self.end != _RUNNING
        ending = self._open & stopped
        # In real time a request takes a while, and until then the slot shows another match.
        if len(others := (match["number"] != link.request["number"]).nonzero()[0]):
            self.terms[others], self.end[others] = 0, _CUT
            stopped[others], ending[others] = True, False
        np.logical_and(self._seat_acting.take(self._own_seats), ~stopped, out=self.acting)
        self._open ^= ending
        return ending.nonzero()[0].astype(np.int32)

    def give_up(self, slots: Ints) -> None:
        """Treat these running matches as cut short here, and never report their end."""
        self.end[slots], self.acting[slots], self._open[slots] = _CUT, False, False

    def results(self, slots: Ints) -> Floats:
        """For each of these finished matches: 1 if the player won, -1 if it lost, otherwise 0."""
        return self.link.board["seats"]["result"][slots, self.players.seats[slots]]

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
