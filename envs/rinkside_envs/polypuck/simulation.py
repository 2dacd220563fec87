"""Matches from start to end: who commands each seat, when bots decide, and who has won."""

import numpy as np

from rinkside_envs.game import Ints
from rinkside_envs.jit import jit
from rinkside_envs.polypuck.blocks import build_walls
from rinkside_envs.polypuck.bots import give_order
from rinkside_envs.polypuck.info import INFO
from rinkside_envs.polypuck.physics import play_tick, serve
from rinkside_envs.polypuck.rules import DECISION_TICKS, SEATS, TICK_RATE
from rinkside_envs.polypuck.sight import facing, judge_mood, look
from rinkside_envs.polypuck.state import Match, Matches, match_in, matches_on
from rinkside_proto.table import CLIENT, Board, End, Records, as_floats

_ORDER = np.dtype([(field.name, np.float32) for field in INFO.commands])
_CONTACT = np.dtype([("touching", np.float32)])


class PolyPuckSimulation:
    def __init__(self, board: Board) -> None:
        shape = (len(board["match"]), SEATS)
        self.hidden: Board = {
            "orders": np.zeros(shape, _ORDER),  # the command that each paddle is following
            "contacts": np.zeros(shape, _CONTACT),  # whether it touched the puck last tick
        }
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
        match = match_in(matches, int(slot))
        match.setup.end = End.RUNNING.value
        build_walls(match.blocks, match.setup.seed, int(match.setup.block_columns))
        serve(match)
        for seat in range(SEATS):
            match.seats[seat].acting = 1
            match.seats[seat].result = 0
            match.paddles[seat].x = facing(seat) * look(match, seat).home_x
        _update_moods(match)


@jit
def _advance(
    matches: Matches, all_orders: Records, all_contacts: Records, ticks: Ints, commands: Records
) -> None:
    for slot in range(len(ticks)):
        match = match_in(matches, slot)
        orders = (all_orders[slot, 0], all_orders[slot, 1])
        contacts = (all_contacts[slot, 0], all_contacts[slot, 1])
        for _ in range(ticks[slot]):
            if match.setup.end != End.RUNNING.value:
                break
            for seat in range(SEATS):
                if match.seats[seat].holder == CLIENT:
                    all_orders[slot, seat] = commands[slot, seat]
                elif _time_to_decide(match.clock.tick):
                    give_order(match, seat, orders[seat])
            play_tick(match, orders, contacts)
            if _time_to_decide(match.clock.tick):
                _update_moods(match)
            _end_if_decided(match)


@jit
def _time_to_decide(tick: float) -> bool:
    return int(tick) % DECISION_TICKS == 0


@jit
def _update_moods(match: Match) -> None:
    for seat in range(SEATS):
        match.moods[seat].mood = judge_mood(match, seat).value


@jit
def _end_if_decided(match: Match) -> None:
    setup, left, right = match.setup, match.score[0].goals, match.score[1].goals
    if max(left, right) >= setup.goals_to_win or match.clock.tick >= setup.seconds * TICK_RATE:
        setup.end = End.FINISHED.value
        lead = int(left > right) - int(left < right)
        match.seats[0].result, match.seats[1].result = lead, -lead
        match.seats[0].acting = match.seats[1].acting = 0
