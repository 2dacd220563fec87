"""Games in which a style, a reaction time or a teacher is easy to see."""

from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from rinkside_envs.external import ExternalTask


class Diner(gymnasium.Env):
    """Ten courses, each of soup or cake. It shows how many of each were eaten."""

    observation_space, action_space = Box(0, 10, (2,)), Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.eaten = np.zeros(2, np.float32)
        return self.eaten.copy(), {}

    def step(self, action):
        self.eaten[action] += 1
        return self.eaten.copy(), 0, bool(self.eaten.sum() == 10), False, {}


class Menu(ExternalTask):
    """Bread comes with every course."""

    rewards: ClassVar = {"soup": 0, "cake": 0, "bread": 0}

    def tally(self, board, players, out):
        self.observe(board, players, out[:, :2])
        out[:, 2] = out[:, 0] + out[:, 1]


class Echo(gymnasium.Env):
    """Each of 20 steps pays for naming its coin toss, which is shown `ahead` steps before."""

    metadata: ClassVar = {"render_fps": 10}
    observation_space, action_space = Box(0, 1, (1,)), Discrete(2)

    def __init__(self, ahead=0):
        self.ahead = ahead

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.tosses, self.steps = self.np_random.integers(2, size=30), 0
        return self._seen(), {}

    def step(self, action):
        reward, self.steps = float(action == self.tosses[self.steps]), self.steps + 1
        return self._seen(), reward, self.steps == 20, False, {}

    def _seen(self):
        return self.tosses[self.steps + self.ahead, None].astype(np.float32)
