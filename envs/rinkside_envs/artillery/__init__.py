"""Artillery: two characters take turns to cross destructible ground and shell each other."""

from rinkside_envs.artillery.info import INFO
from rinkside_envs.artillery.spaces import REWARDS, SPACES, Phase
from rinkside_envs.game import Game, Simulation, Task
from rinkside_proto.table import Board


def _simulation(board: Board) -> Simulation:
    from rinkside_envs.artillery.simulation import ArtillerySimulation

    return ArtillerySimulation(board)


def _task() -> Task:
    from rinkside_envs.artillery.task import ArtilleryTask

    return ArtilleryTask()


GAME = Game(
    INFO,
    SPACES,
    REWARDS,
    _simulation,
    _task,
    phases=tuple(phase.name.lower() for phase in Phase),
    training_options={"hurry": 1},
)
