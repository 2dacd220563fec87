"""A tiny game for testing the link. Run as a script, it is a host that can be launched.

In each tick every seat scores its `push`, the ball drifts, and one cell of the map changes. The
higher score wins after `length` ticks. A built-in bot pushes by its holder number.
"""

import sys

import numpy as np

from rinkside_envs.game import Game, Spaces
from rinkside_envs.host import serve_launcher
from rinkside_proto.table import CLIENT, Channel, End, Field, GameInfo, as_floats, counter

COMMAND = [sys.executable, "-P", __file__]
CELLS = 400  # so that even one match's first frame takes two 1,200-byte datagrams

INFO = GameInfo(
    name="toy",
    rules_version=1,
    tick_rate=200,
    decision_ticks=4,
    seats=2,
    bots=("weak", "strong"),
    channels=(
        Channel(8, "ball", (Field("x", -100, 100), Field("y", -0.1, 0.1)), threshold=0.25),
        Channel(9, "clock", (counter("tick"),)),
        Channel(10, "score", (counter("points"),), shape=(2,)),
        Channel(11, "map", (Field("health", 0, 9, whole=True),), (20, 20), cell_id=12),
    ),
    commands=(Field("push", 0, 9, whole=True),),
    options=(Field("length", 1, 1e6, whole=True, default=12),),
)


class Simulation:
    def __init__(self, board):
        self.hidden = {}
        self._board = board

    def start(self, slots):
        board = self._board
        for channel in INFO.channels:
            as_floats(board[channel.name])[slots] = 0
        as_floats(board["map"])[slots] = board["match"]["seed"][slots, None] % 10
        board["seats"]["acting"][slots] = 1

    def advance(self, ticks, commands):
        match, holders = self._board["match"], self._board["seats"]["holder"]
        pushes = np.where(holders == CLIENT, commands["push"], holders)
        for tick in range(ticks.max()):
            for slot in ((tick < ticks) & (match["end"] == End.RUNNING)).nonzero()[0]:
                self._tick(slot, pushes[slot])

    def _tick(self, slot, pushes):
        board = self._board
        board["clock"]["tick"][slot] += 1
        tick, points = int(board["clock"]["tick"][slot]), board["score"]["points"][slot]
        points += pushes
        board["ball"]["x"][slot] = np.sin(tick / 10)
        as_floats(board["map"])[slot, tick % CELLS] = tick % 10
        if tick >= board["match"]["length"][slot]:
            board["match"]["end"][slot] = End.FINISHED
            board["seats"]["result"][slot] = np.sign(points - points[::-1])
            board["seats"]["acting"][slot] = 0


class Task:
    def observe(self, board, players, out):
        out[:, 0] = board["clock"]["tick"][players.slots]

    def tally(self, board, players, out):
        out[:, 0] = board["score"]["points"][players]

    def command(self, board, players, actions, out):
        out["push"][players] = actions[:, 0]


GAME = Game(
    INFO, Spaces(1, ("tick",), {"push": tuple("0123456789")}), {"points": 1.0}, Simulation, Task
)

if __name__ == "__main__":
    serve_launcher(GAME)
