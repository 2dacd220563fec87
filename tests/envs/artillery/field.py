"""A few Artillery matches in one process, for tests to set up and play."""

import numpy as np

from rinkside_envs.artillery import GAME, navigation
from rinkside_envs.artillery.rules import COLUMNS, HALF_WIDTH, HEIGHT, ROWS, Mode
from rinkside_envs.artillery.state import terrains_on
from rinkside_envs.game import Players
from rinkside_envs.replay.recording import LocalSimulation
from rinkside_proto.table import CLIENT

INFO = GAME.info
LONG = 100_000  # ticks: enough for any match


class Field(LocalSimulation):
    """One match for each seed. A seat that is given no bot is a client's, and does nothing."""

    def __init__(self, seeds=(0,), bots=(None, "idle"), **options):
        super().__init__(GAME, len(seeds))
        self.slots = np.arange(len(seeds), dtype=np.int32)
        for name, value in {"seed": seeds, **options}.items():
            self["match"][name] = value
        self["seats"]["holder"] = [INFO.holder(bot) if bot else CLIENT for bot in bots]
        self.simulation.start(self.slots)
        self.terrains, self.charts = terrains_on(self.board), self.simulation.hidden["charts"]

    @classmethod
    def drawn(cls, picture, mode=Mode.DUEL, bots=(None, "idle"), **options):
        """One match in which A, on seat 0, has the turn and B is its rival.

        `#` is ground. The picture's last line is row 1, and it goes on as bare bedrock.
        """
        field = cls(bots=bots, mode=mode, **options)
        solid = field["terrain"]["solid"][0]
        solid[:, 1:] = 0
        for row, line in enumerate(reversed(picture.split()), start=1):
            for column, mark in enumerate(line):
                solid[column, row] = mark == "#"
                if mark in "AB":
                    field.place(0, "AB".index(mark), column * ROWS + row)
        field["turn"]["seat"], field["seats"]["acting"] = 0, (1, 0)
        field["route"][:] = 0
        field.route(0, navigation.EVERYWHERE, field.spot(0, 1))
        return field

    def __getitem__(self, channel):
        return self.board[channel]

    @property
    def body(self):
        return self["bodies"][0, 0]

    def place(self, slot, seat, spot):
        body = self["bodies"][slot, seat]
        body["x"], body["y"] = spot // ROWS + 0.5, spot % ROWS

    def spot(self, slot, seat):
        return navigation.spot_under(self.terrains[slot], self["bodies"][slot, seat])

    def route(self, slot, start, goal, hardest=navigation.ANY_EDGE):
        """The cost of the way over the ground as it is now."""
        navigation.survey(self.charts[slot], self.terrains[slot])
        return navigation.search(self.charts[slot], start, goal, hardest)

    def hold(self, ticks, walk=0, jump=0, aim=0, fire=0):
        self.commands[:] = (walk, jump, aim, fire)
        self.advance(ticks)

    def shoot(self, aim, load):
        """Up to the tick of the blast."""
        self["bodies"]["aim"] = aim
        self.hold(load, fire=1)
        self.hold(1)
        self.hold(int(self["shell"]["flight_ticks"][0]))

    def players(self, seat=0):
        return Players(self.slots, np.full_like(self.slots, seat))

    def buried(self):
        """Whether any character overlaps the ground or a wall, worked out apart from the rules."""
        x, y = (self["bodies"][axis][:, :, None].astype(float) for axis in "xy")
        columns = abs(np.arange(COLUMNS) + 0.5 - x) < 0.5 + HALF_WIDTH
        rows = (y < np.arange(ROWS) + 1) & (np.arange(ROWS) < y + HEIGHT)
        touched = columns[:, :, :, None] & rows[:, :, None, :]
        outside = (abs(x - COLUMNS / 2) > COLUMNS / 2 - HALF_WIDTH) | (y < 1)
        return outside.any() or (touched & (self["terrain"]["solid"][:, None] != 0)).any()
