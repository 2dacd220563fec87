"""The batched environment: players in a link's matches, and whoever they play against."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.game import Floats, Game, Ints, Players, Spaces, Task
from rinkside_envs.observer import observe_groups
from rinkside_envs.seating import one_team, players_in
from rinkside_envs.spaces import Groups
from rinkside_envs.standings import Standings, standings
from rinkside_proto import End, Link
from rinkside_proto.errors import UserError
from rinkside_proto.table import CLIENT, Board, GameInfo, Records

Controller = Callable[[Board, Players, Records], None]
"""Plays from this end of the link: reads the board, and fills in these players' commands."""

type Contestant = str | Controller | Mapping[str, Contestant | None]
"""A controller, the name of one of the host's built-in bots, or a contestant for each role."""

_RUNNING, _CUT = End.RUNNING.value, End.CUT.value  # NumPy takes microseconds to examine an enum


class RoleRows(NamedTuple):
    """The players of one role, who lie together among an environment's rows."""

    rows: slice
    players: Players
    spaces: Spaces
    task: Task
    terms: list[int]  # the place of each of its own among the game's


class Env:
    """Call `begin`, then `step`. An ended match holds until `begin` names its slot again.

    A row is a player, which is a seat in a slot. By default the players are one team in each slot.
    After each step, for each row:

    - `terms[row, term]` is what the player earned in that step, before weighting;
    - `totals[row, term]` is the same over the match so far;
    - `end[row]` is its match's `End`, and `acting[row]` says whether its next action counts.

    `match_end[slot]` is the same `End` by slot. `teams[slot]` is the team whose result is that of
    the match; where the players fill several teams, those take turns from slot to slot.
    """

    def __init__(self, game: Game, link: Link, players: Players | None = None) -> None:
        check_hosted(game.info, link.game)
        self.link, self.game = link, game
        self.slots = np.arange(link.matches, dtype=np.int32)
        self.players, self.roles = _by_role(game, players or one_team(link))
        self.size = len(self.players.slots)
        self.weights = game.weights()
        self.totals = np.zeros((self.size, len(game.rewards)), np.float32)
        self.terms = np.zeros_like(self.totals)
        self.end = np.full(self.size, End.CUT, np.int8)
        self.acting = np.zeros(self.size, bool)
        self.match_end = np.full(link.matches, End.CUT, np.int8)
        self.teams = _teams_in_turn(game.info, self.players, link.matches)
        self._reported = np.array([term not in game.unreported for term in game.rewards])
        self._row_at = np.full(link.holders.shape, -1, np.int32)  # [slot, seat]
        self._row_at[self.players] = np.arange(self.size)
        self._seat_acting = link.board["seats"]["acting"]
        self._own_seats = np.ravel_multi_index(self.players, link.holders.shape)
        self._numbers = np.zeros(self.size, np.float32)  # of the matches that `totals` belongs to
        self._open = np.zeros(link.matches, bool)  # begun, and not yet reported as ended
        self._controlled: dict[Controller, NDArray[np.bool_]] = {}  # its [slot, seat] mask

    @property
    def rewards(self) -> Floats:
        """Of the last step, under `weights`, which are by term or by [row, term]."""
        return np.vecdot(self.terms, self.weights)

    @property
    def returns(self) -> Floats:
        """Of the match so far, under `weights`."""
        return np.vecdot(self.totals, self.weights * self._reported)

    @property
    def team_acting(self) -> NDArray[np.bool_]:
        """For each row, whether anyone on its team has a decision to make."""
        team_of = self.game.info.team_of
        acting = np.zeros((len(self.slots), len(self.game.info.team_seats)), bool)
        slots, seats = self._seat_acting.nonzero()
        acting[slots, team_of[seats]] = True
        return acting[self.players.slots, team_of[self.players.seats]]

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
        teammate: Contestant | None = None,
        options: Mapping[str, float] | None = None,
        delays: NDArray[np.integer] | int = 0,
    ) -> None:
        """Ask for new matches. Without a `player`, the caller plays the rows through `act`.

        The opponent takes every other seat, but for those on the players' team if there is a
        `teammate`.
        """
        link = self.link
        link.request_match(slots, seeds)
        link.request["delay"][slots] = delays
        for option in link.game.options:
            link.request[option.name][slots] = (options or {}).get(option.name, option.default)
        self._open[slots] = True
        for controller, held in list(self._controlled.items()):
            held[slots] = False
            if not held.any():
                del self._controlled[controller]
        own = self._row_at[slots] >= 0
        self._seat(player, slots, own)
        if teammate:
            self._seat(
                teammate, slots, mates := ~own & (link.game.team_of == self.teams[slots, None])
            )
            own |= mates
        self._seat(opponent, slots, ~own)

    def observe(self, out: Floats, role: str = "") -> None:
        own = self.roles[role]
        own.task.observe(self.link.board, own.players, out)

    def observe_groups(self, out: Groups, role: str = "") -> None:
        own = self.roles[role]
        observe_groups(own.task, own.spaces, self.link.board, own.players, out)

    def act(self, actions: Floats, role: str = "") -> None:
        own = self.roles[role]
        own.task.command(self.link.board, own.players, actions, self.link.commands)

    def step(self) -> Ints:
        """Play one decision in every match. Returns the slots whose match has just ended."""
        link, match = self.link, self.link.board["match"]
        for controller, seats in self._controlled.items():
            players = players_in(seats & (self.match_end == _RUNNING)[:, None])
            if len(players.slots):
                controller(link.board, players, link.commands)
        link.step()
        self._count_rewards(match["number"].take(self.players.slots))
        end = self.match_end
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
        self.match_end[slots], self._open[slots] = _CUT, False

    def standings(self, slots: Ints) -> Standings:
        """Of the players' team, in each of these matches that are over."""
        return standings(self.game.info, self.link.board, slots, self.teams[slots])

    def results(self, slots: Ints) -> Floats:
        return self.standings(slots).results

    def _count_rewards(self, numbers: Floats) -> None:
        if len(fresh := (numbers != self._numbers).nonzero()[0]):
            self.totals[fresh], self._numbers[fresh] = 0, numbers[fresh]
        np.negative(self.totals, out=self.terms)
        for name, role in self.roles.items():
            totals = self.totals[role.rows].take(role.terms, 1) if name else self.totals
            role.task.tally(self.link.board, role.players, totals)
            if name:
                self.totals[role.rows, role.terms] = totals
        self.terms += self.totals

    def _seat(self, contestant: Contestant | None, slots: Ints, seats: NDArray[np.bool_]) -> None:
        """On those that are true in seats[n, seat], in slots[n]."""
        link = self.link
        if isinstance(contestant, Mapping):
            for role in self.game.by_role:
                self._seat(contestant.get(role), slots, seats & (link.game.role_of == role))
            return
        which, seat = seats.nonzero()
        holder = link.game.holder(contestant) if isinstance(contestant, str) else CLIENT
        link.holders[slots[which], seat] = holder
        if callable(contestant) and len(seat):
            held = self._controlled.setdefault(contestant, np.zeros(link.holders.shape, bool))
            held[slots[which], seat] = True


def _by_role(game: Game, players: Players) -> tuple[Players, dict[str, RoleRows]]:
    """The players in the order of their roles, and each role that has any."""
    roles, terms, start = {}, list(game.rewards), 0
    for name, role in game.by_role.items():
        if (theirs := game.info.role_of[players.seats] == name).any():
            own = Players(players.slots[theirs], players.seats[theirs])
            rows = slice(start, start := start + len(own.slots))
            columns = list(map(terms.index, role.rewards))
            roles[name] = RoleRows(rows, own, role.spaces, role.task(), columns)
    parts = zip(*(role.players for role in roles.values()), strict=True)
    return Players(*map(np.concatenate, parts)), roles


def _teams_in_turn(info: GameInfo, players: Players, matches: int) -> NDArray[np.intp]:
    present = np.zeros((matches, len(info.team_seats)), bool)
    present[players.slots, info.team_of[players.seats]] = True
    turn = np.arange(matches) % present.sum(1)
    return (present.cumsum(1) > turn[:, None]).argmax(1)


def check_hosted(wanted: GameInfo, hosted: GameInfo) -> None:
    """Refuse a host whose state would mean something else than the task expects."""
    if (hosted.name, hosted.rules_version) != (wanted.name, wanted.rules_version):
        raise UserError(
            f"the host plays {hosted.name} with rules version {hosted.rules_version}, "
            f"not {wanted.name} with rules version {wanted.rules_version}"
        )
    if hosted != wanted:
        raise UserError(
            f"the host's {hosted.name} declares other channels, bots, teams or timing than ours"
        )
