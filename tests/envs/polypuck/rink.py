"""A few PolyPuck matches in one process, for tests to set up and play."""

import numpy as np

from rinkside_envs.polypuck import GAME
from rinkside_envs.polypuck.rules import HALF_LENGTH, HALF_WIDTH, ROWS, Ability
from rinkside_proto.table import CLIENT, as_floats, new_board

INFO = GAME.info


class Rink:
    """One match for each seed. A seat that is given no bot is a client's, and stands still."""

    def __init__(self, seeds=(0,), bots=(None, None), **options):
        self.slots = np.arange(len(seeds), dtype=np.int32)
        self.board = new_board(INFO.state_channels, len(seeds))
        self.commands = new_board(INFO.command_channels, len(seeds))["commands"]
        self.simulation = GAME.simulation(self.board)
        for name, value in options.items():
            self["match"][name] = value
        self.seat(bots)
        self.start(seeds)

    def __getitem__(self, channel):
        return self.board[channel]

    def seat(self, bots):
        self["seats"]["holder"] = [INFO.holder(bot) if bot else CLIENT for bot in bots]

    def start(self, seeds):
        self["match"]["seed"] = seeds
        self.simulation.start(self.slots)
        for axis in "xy":
            self.commands[axis] = self["paddles"][axis]

    def run(self, ticks):
        self.simulation.advance(np.full(len(self.slots), ticks, np.int32), self.commands)

    def order(self, seat, x, y, ability=Ability.NONE):
        self.commands[:, seat] = (x, y, ability)

    def place(self, seat, x, y):
        self["paddles"][:, seat] = (x, y)
        self.order(seat, x, y)

    def draw_wall(self, seat, picture):
        """Replace a seat's wall. The goal is on the picture's left and its top line is row 9.

        A digit is a block's health and a dot is a gap. Rows below the picture are empty.
        """
        health = self["blocks"]["health"]
        wall = health[:, :, :HALF_LENGTH] if seat == 0 else health[:, :, : HALF_LENGTH - 1 : -1]
        wall[:] = 0
        for row, line in zip(range(HALF_WIDTH, -ROWS, -1), picture.split(), strict=False):
            wall[:, row, : len(line)] = [int(cell) for cell in line.replace(".", "0")]

    def snapshot(self, slot=slice(None)):
        arrays = {**self.board, **self.simulation.hidden}
        return {name: as_floats(records)[slot].tolist() for name, records in arrays.items()}

    def mirror(self):
        """Swap the two sides of every match."""
        arrays = {**self.board, **self.simulation.hidden, "commands": self.commands}
        for records in arrays.values():
            if records.ndim > 1:  # the last axis is the seat, or the grid's column
                records[:] = records[..., ::-1].copy()
            for name in {"x", "vx"} & set(records.dtype.names):
                records[name] *= -1
        clock = self["clock"]
        clock["left_ticks"], clock["right_ticks"] = clock["right_ticks"], clock["left_ticks"].copy()


def empty_rink(**options):
    """No blocks, both paddles parked in corners, and the puck well away from y = 0."""
    rink = Rink(**options)
    rink["blocks"]["health"] = 0
    rink.place(0, -5, -8)
    rink.place(1, 5, -8)
    rink["puck"][0] = (0, 6, 12, 0)
    return rink
