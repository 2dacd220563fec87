"""Matches from start to end: who commands each seat, when bots decide, and who has won."""

import numpy as np

from rinkside_envs.game import Ints
from rinkside_envs.jit import jit
from rinkside_envs.polypuck.blocks import build_walls
from rinkside_envs.polypuck.bots import give_order
from rinkside_envs.polypuck.info import INFO
from rinkside_envs.polypuck.physics import finish_tick, move_pair, serve
from rinkside_envs.polypuck.rules import DECISION_TICKS, SIDES, TICK_RATE
from rinkside_envs.polypuck.sight import facing, judge_mood, look
from rinkside_envs.polypuck.state import Match, Matches, match_in, matches_on, pairs_in
from rinkside_proto.table import CLIENT, Board, End, Records, as_floats

_ORDER = np.dtype([(field.name, np.float32) for field in INFO.commands])
_CONTACT = np.dtype([("touching", np.float32)])


class PolyPuckSimulation:
    def __init__(self, board: Board) -> None:
        shape = board["seats"].shape
        self.hidden: Board = {
            "orders": np.zeros(shape, _ORDER),  # the command that each paddle is following
            "contacts": np.zeros(shape, _CONTACT),  # whether it touched the puck last tick
        }
        self.orders = self.hidden["orders"]
        self._matches = matches_on(board)
        self._cleared = [board[channel.name] for channel in INFO.channels]

    def start(self, slots: Ints) -> None:
        for records in (*self._cleared, *self.hidden.values()):
            as_floats(records)[slots] = 0
        _start(self._matches, slots)
        for axis in ("x", "y"):
            self.hidden["orders"][axis][slots] = self._matches.paddles[axis][slots]

    def advance(self, ticks: Ints, commands: Records) -> None:
        _advance(self._matches, self.hidden["orders"], self.hidden["contacts"], ticks, commands)


@jit
def _start(matches: Matches, slots: Ints) -> None:
    for slot in slots:
        match = match_in(matches, int(slot), 0)
        match.setup.end = End.RUNNING.value
        build_walls(match.blocks, match.setup.seed, int(match.setup.block_columns))
        serve(match)
        for pair in range(pairs_in(matches)):
            _take_places(match_in(matches, int(slot), pair))
        _update_moods(match)


@jit
def _take_places(match: Match) -> None:
    for seat in range(SIDES):
        match.seats[seat].acting, match.seats[seat].result = 1, 0
        match.paddles[seat].x = facing(seat) * look(match, seat).home_x
        match.paddles[seat].y = match.home_y


@jit
def _advance(
    matches: Matches, orders: Records, contacts: Records, ticks: Ints, commands: Records
) -> None:
    pairs = pairs_in(matches)
    for slot in range(len(ticks)):
        first = match_in(matches, slot, 0)
        for _ in range(ticks[slot]):
            if first.setup.end != End.RUNNING.value:
                break
            for pair in range(pairs):
                match, left = match_in(matches, slot, pair), SIDES * pair
                for seat in range(SIDES):
                    if match.seats[seat].holder == CLIENT:
                        orders[slot, left + seat] = commands[slot, left + seat]
                    elif _time_to_decide(match.clock.tick):
                        give_order(match, seat, orders[slot, left + seat])
                own_orders = orders[slot, left], orders[slot, left + 1]
                move_pair(match, own_orders, (contacts[slot, left], contacts[slot, left + 1]))
            finish_tick(first)
            if _time_to_decide(first.clock.tick):
                _update_moods(first)
            if _is_decided(first):
                for pair in range(pairs):
                    _conclude(match_in(matches, slot, pair))


@jit
def _time_to_decide(tick: float) -> bool:
    return int(tick) % DECISION_TICKS == 0


@jit
def _update_moods(match: Match) -> None:
    for seat in range(SIDES):
        match.moods[seat].mood = judge_mood(match, seat).value


@jit
def _is_decided(match: Match) -> bool:
    setup, goals = match.setup, max(match.score[0].goals, match.score[1].goals)
    return goals >= setup.goals_to_win or match.clock.tick >= setup.seconds * TICK_RATE


@jit
def _conclude(match: Match) -> None:
    left, right = match.score[0].goals, match.score[1].goals
    lead = int(left > right) - int(left < right)
    match.setup.end = End.FINISHED.value
    match.seats[0].result, match.seats[1].result = lead, -lead
    match.seats[0].acting = match.seats[1].acting = 0
