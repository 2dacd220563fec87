"""Finds the actions that stand for the commands of a player, who may know nothing of actions."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from rinkside_envs.external import ExternalTask
from rinkside_envs.game import Floats, Players, Spaces, Task
from rinkside_proto.errors import UserError
from rinkside_proto.table import Board, Channel, Records, as_values

MAX_ACTIONS = 4_096
WHOLE_DISTANCE = 1e6  # another button is further off than any other place


class ActionLabels:
    """A task that has its own way to command is tried with every action, to find the nearest."""

    def __init__(self, task: Task, spaces: Spaces, commands: Channel) -> None:
        self._task, self._channel, self._actions = task, commands, None
        if type(task).command is not ExternalTask.command:
            counts = [len(choices) for choices in spaces.actions.values()]
            if spaces.amounts or math.prod(counts) > MAX_ACTIONS:
                raise UserError(
                    "matches cannot be recorded under a task that has its own `command`, and "
                    f"amounts or more than {MAX_ACTIONS:,} combinations of choices"
                )
            self._actions = np.array([*itertools.product(*map(range, counts))], np.float32)
        self._scales = np.array([WHOLE_DISTANCE if each.whole else 1 for each in commands.fields])

    def prepare(self, board: Board, players: Players) -> Callable[[Records], Floats]:
        """Call it before a step, and what it returns with the commands that were then given."""
        task, actions = self._task, self._actions
        if actions is None:
            assert isinstance(task, ExternalTask)
            return lambda commands: task.actions_of(players, commands)
        scratch, made = self._channel.allocate(len(board["match"])), []
        for action in actions:
            task.command(board, players, np.tile(action, (len(players.slots), 1)), scratch)
            made.append(as_values(scratch)[players])

        def nearest(commands: Records) -> Floats:
            distances = np.abs(np.array(made) - as_values(commands)[players]) ** 2 @ self._scales
            return actions[distances.argmin(0)]

        return nearest
