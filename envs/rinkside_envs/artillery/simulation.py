"""Matches from start to end: who works the controls at each tick, and how fast time passes."""

import numpy as np

from rinkside_envs.artillery.bots import MIND, random_controls, scripted_controls
from rinkside_envs.artillery.info import INFO
from rinkside_envs.artillery.navigation import CHART
from rinkside_envs.artillery.opening import open_match
from rinkside_envs.artillery.rules import DECISION_TICKS, Bot, Stage
from rinkside_envs.artillery.state import Controls, Matches, match_in, matches_on
from rinkside_envs.artillery.turns import begin_turn, control, wait
from rinkside_envs.game import Ints
from rinkside_envs.jit import jit
from rinkside_proto.table import CLIENT, Board, End, Records


class ArtillerySimulation:
    def __init__(self, board: Board) -> None:
        size = len(board["match"])
        self.hidden: Board = {"charts": np.zeros(size, CHART), "minds": np.zeros(size, MIND)}
        self.orders = INFO.command_channels[-1].allocate(size)
        self._matches = matches_on(board)
        cleared = (*(board[channel.name] for channel in INFO.channels), *self.hidden.values())
        self._cleared = [records.reshape(size, -1).view(np.uint8) for records in cleared]

    def start(self, slots: Ints) -> None:
        for memory in self._cleared:
            memory[slots] = 0
        _start(self._matches, self.hidden["charts"], slots)

    def advance(self, ticks: Ints, commands: Records) -> None:
        hidden = self.hidden
        _advance(self._matches, hidden["charts"], hidden["minds"], ticks, commands, self.orders)


@jit
def _start(matches: Matches, charts: Records, slots: Ints) -> None:
    for slot in slots:
        match = match_in(matches, int(slot))
        match.setup.end = End.RUNNING.value
        for seat in match.seats:
            seat.acting = seat.result = 0
        open_match(match, charts[slot])
        begin_turn(match, charts[slot])


@jit
def _advance(
    matches: Matches,
    charts: Records,
    minds: Records,
    ticks: Ints,
    commands: Records,
    orders: Records,
) -> None:
    for slot in range(len(ticks)):
        match, chart, mind, left = match_in(matches, slot), charts[slot], minds[slot], ticks[slot]
        turn = match.turn
        for order in orders[slot]:
            order.jump = 0
        while left > 0 and match.setup.end == End.RUNNING.value:
            left -= 1
            turn.tick += 1
            turn.stage_ticks += 1
            if turn.stage == Stage.CONTROL.value:
                holder = match.seats[int(turn.seat)].holder
                controls = Controls(0.0, False, 0.0, False)
                if holder == CLIENT:
                    held = commands[slot, int(turn.seat)]
                    controls = Controls(
                        1.0 * held.walk, held.jump > 0, 1.0 * held.aim, held.fire > 0
                    )
                elif holder == Bot.RANDOM.value:
                    controls = random_controls(match)
                elif holder == Bot.SCRIPTED.value:
                    controls = scripted_controls(match, chart, mind)
                order = orders[slot, int(turn.seat)]
                order.walk, order.aim, order.fire = controls.walk, controls.aim, controls.fire
                order.jump = max(order.jump, controls.jump)  # a bot presses it for one tick
                control(match, chart, controls)
            elif wait(match):
                mind.planned = False
                begin_turn(match, chart)
            if match.setup.hurry and int(turn.tick) % DECISION_TICKS == 0:
                seat = match.seats[int(turn.seat)]
                if not (seat.acting and seat.holder == CLIENT):
                    left += DECISION_TICKS
