"""Small Gymnasium environments, each with one habit of real ones. Name them through `game`."""

import os
import time

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers


def game(name):
    return f"game=gym:{__name__}:{name}-v0"


class Sign(gymnasium.Env):
    """Pays for naming the sign of a cue. Ten steps earn at most 10 payments, and chance earns 5."""

    action_space = spaces.Discrete(2)

    def __init__(self, centre=0.0, size=1.0, pay=1.0, other=7.0, bound=np.inf, held=False):
        self.observation_space = spaces.Box(-bound, bound, (2,), np.float64)
        self.centre, self.size, self.pay, self.other, self.held = centre, size, pay, other, held

    def show(self, fresh=True):
        if fresh:
            self.cue = self.np_random.uniform(0.2, 1) * self.np_random.choice([-1, 1])
        other = self.other if self.np_random.random() < 0.1 else 7.0
        return np.array([self.centre + self.size * self.cue, other])

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return self.show(), {}

    def step(self, action):
        reward = self.pay if action == (self.cue > 0) else 0
        return self.show(not self.held), reward, False, False, {}


class Aliased(gymnasium.Env):
    """Each step looks alike, and the way out takes both actions, so no fixed choice gets there."""

    observation_space, action_space = spaces.Box(0, 1, (1,)), spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.tried = set()
        return np.zeros(1, np.float32), {}

    def step(self, action):
        self.tried.add(action)
        return np.zeros(1, np.float32), -1.0, len(self.tried) == 2, False, {}


class Overflowing(Aliased):
    """Counts past the end of its space."""

    observation_space = spaces.MultiDiscrete([3, 2])

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.count = 0
        return np.zeros(2, int), {}

    def step(self, action):
        self.count += 1
        return np.array([self.count, 0]), 1.0, False, False, {}


class Slow(Sign):
    def step(self, action):
        time.sleep(0.1)
        return super().step(action)


class Logged(Sign):
    """Notes each copy that is made or closed, in the file that the variable COPIES names."""

    def __init__(self):
        super().__init__()
        self.note("made")

    def close(self):
        self.note("closed")

    def note(self, event):
        with open(os.environ["COPIES"], "a") as file:
            print(event, file=file)


def normalised():
    env = wrappers.NormalizeObservation(Sign(centre=50, size=50, held=True))
    env = wrappers.TransformObservation(env, lambda seen: seen.clip(-10, 10), None)
    return wrappers.NormalizeReward(env)


for name, make in {
    "TinyCue": lambda: Sign(size=1e-12),
    "HugeCue": lambda: Sign(centre=1e25, size=1e24),
    "TinyPay": lambda: Sign(pay=1e-12),
    "ArrayPay": lambda: Sign(pay=np.ones(1)),
    "TwoPays": lambda: Sign(pay=np.ones(2)),
    "Infinite": lambda: Sign(other=np.inf),
    "Stray": lambda: Sign(bound=1),
    "Normalised": normalised,
    "Aliased": Aliased,
    "Overflowing": Overflowing,
    "SlowStep": Slow,
    "Logged": Logged,
    "Needy": lambda level: Sign(),
}.items():
    gymnasium.register(f"{name}-v0", make, max_episode_steps=10, disable_env_checker=True)
gymnasium.register("Endless-v0", Aliased, disable_env_checker=True)
