"""An external game with one seat, in which the fault named on the command line is planted.

A walker is paid for each step to the right, and for reaching the end of its match.
"""

import sys
import time

import numpy as np

from rinkside_envs import host
from rinkside_envs.game import Game, Spaces
from rinkside_proto import wire
from rinkside_proto.host import HostEnd
from rinkside_proto.table import Channel, End, Field, GameInfo

LENGTH = 25


def command(fault="none"):
    return [sys.executable, "-P", __file__, fault]


def declare(fault):
    inputs = (Field("place", -1_000, 1_000), Field("time"), Field("wind"))
    return GameInfo(
        name="walk",
        rules_version=1,
        tick_rate=200,
        decision_ticks=1,
        seats=1,
        bots=(),
        channels=(
            Channel(8, "inputs" if fault == "no_observations" else "observations", inputs, (1,)),
            Channel(9, "rewards", (Field("progress"), Field("arrival")), (1,)),
        ),
        commands=(Field("jump", 0, 1, whole=True), Field("stride", -2, 2)),
    )


class Walk:
    def __init__(self, fault, board):
        self.hidden = {}
        self.fault = fault
        self.match, self.seats = board["match"], board["seats"][:, 0]
        self.inputs, self.rewards = (board[each.name][:, 0] for each in declare(fault).channels)

    def start(self, slots):
        self.inputs[slots] = 0
        self.inputs["place"][slots] = np.random.default_rng().choice([0.0, -0.0], len(slots))
        if self.fault != "rewards_not_cleared":
            self.rewards[slots] = 0
        if self.fault != "constant_observation":
            self.inputs["wind"][slots] = self.match["seed"][slots] % 100
        if self.fault == "unseeded":
            self.inputs["wind"][slots] = np.random.default_rng().random()
        if self.fault == "seed_not_echoed":
            self.match["seed"][slots] = 7
        if self.fault == "huge":
            self.inputs["wind"][slots] *= 1e10
        self.seats["acting"][slots] = self.fault != "never_acting"

    def advance(self, ticks, commands):
        moving = (ticks > 0) & (self.match["end"] == End.RUNNING)
        stride = commands["stride"][moving, 0]
        self.inputs["place"][moving] += stride
        self.inputs["time"][moving] += 1
        self.rewards["progress"][moving] += stride
        ended = moving & (self.inputs["time"] >= LENGTH)
        self.rewards["arrival"][ended] += self.fault != "silent_reward"
        ended[0] &= self.fault != "endless"
        self.match["end"][ended] = End.FINISHED
        if self.inputs["time"][0] == 10:
            self.misbehave()
        if self.fault == "slow":
            time.sleep(0.005)

    def misbehave(self):
        match self.fault:
            case "nan":
                self.inputs["wind"][0] = np.nan
            case "infinite_reward":
                self.rewards["progress"][0] = np.inf
            case "out_of_range":
                self.inputs["place"][0] = 1_234
            case "error_output":
                print("ERROR: the wind blew \x1b[31maway\n   at: gust (wind.gd:3)", flush=True)
            case "crash":
                raise RuntimeError("the walker fell")


def plant_in_link(fault, walks):
    class FaultyEnd(HostEnd):
        extra_step = False

        @property
        def answered(self):
            extra, self.extra_step = self.extra_step, False
            return (extra or super().answered) and not (fault == "stalls" and self.frame > 10)

        def receive(self, data, address, now):
            part = wire.parse(data).part
            if any(0 < part.update <= player.stream.received for player in self.players):
                self.extra_step = fault == "steps_twice"
                if fault == "steps_twice_unseen":
                    walks[0].inputs["time"] += 1
            super().receive(data, address, now)

    host.HostEnd = FaultyEnd


def main(fault):
    if fault == "exits":
        sys.exit("no such level: forest")
    if fault == "mute":
        sys.stdin.read()
    walks = []

    def simulation(board):
        walks.append(Walk(fault, board))
        return walks[0]

    plant_in_link(fault, walks)
    host.serve_launcher(Game(declare(fault), Spaces(1, (), {}), {}, simulation, object))


if __name__ == "__main__":
    main(sys.argv[1])
