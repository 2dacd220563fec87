"""PolyPuck: two sides knock a puck at each other's wall of blocks until they can score."""

from dataclasses import replace

from rinkside_envs.game import Game, Simulation, Task
from rinkside_envs.polypuck.info import DOUBLES_INFO, INFO
from rinkside_envs.polypuck.spaces import DOUBLES_SPACES, REWARDS, SPACES
from rinkside_proto.table import Board

# Elo, as benchmarks/balance.py fits it to the bots' cross table with `random` held at 1,000.
RATINGS = {"idle": 834.0, "random": 1000.0, "chaser": 1089.0, "keeper": 1517.0, "goap": 2045.0}


def _simulation(board: Board) -> Simulation:
    from rinkside_envs.polypuck.simulation import PolyPuckSimulation

    return PolyPuckSimulation(board)


def _task() -> Task:
    from rinkside_envs.polypuck.task import PolyPuckTask

    return PolyPuckTask()


GAME = Game(
    INFO,
    SPACES,
    REWARDS,
    _simulation,
    _task,
    RATINGS,
    position=("own.x", "own.y"),
    counters=("uses",),
)
DOUBLES = replace(GAME, info=DOUBLES_INFO, spaces=DOUBLES_SPACES, ratings={})
