"""PolyPuck: two players knock a puck at each other's wall of blocks until they can score."""

from rinkside_envs.game import Game, Simulation, Task
from rinkside_envs.polypuck.info import INFO
from rinkside_envs.polypuck.spaces import REWARDS, SPACES
from rinkside_proto.table import Board


def _simulation(board: Board) -> Simulation:
    from rinkside_envs.polypuck.simulation import PolyPuckSimulation

    return PolyPuckSimulation(board)


def _task() -> Task:
    from rinkside_envs.polypuck.task import PolyPuckTask

    return PolyPuckTask()


GAME = Game(INFO, SPACES, REWARDS, _simulation, _task)
