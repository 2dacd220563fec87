"""Steps a second of the Gymnasium wrappers, in both directions, under random actions.

python -m benchmarks.wrappers
"""

import itertools
import os
import time
from pathlib import Path

import gymnasium
import numpy as np

from rinkside_envs.connection import Endpoint, connect
from rinkside_envs.env import Env
from rinkside_envs.external.gym_host import gym_command, gym_game
from rinkside_envs.external.gym_source import Source
from rinkside_envs.zoo import ParallelGameEnv

POLYPUCK = "rinkside/polypuck-v0"
SECONDS = 1.0
SLOTS = 64


class Noise(gymnasium.Env):
    """Costs next to nothing, and changes every observation in every step."""

    def __init__(self, inputs, amounts):
        self.observation_space = gymnasium.spaces.Box(-1, 1, (inputs,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (amounts,))
        self._observations = itertools.cycle([self.observation_space.sample() for _ in range(7)])
        self._steps = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self._steps = 0
        return next(self._observations), {}

    def step(self, action):
        self._steps += 1
        return next(self._observations), 1.0, False, self._steps >= 200, {}


for name, sizes in (("Wide-v0", (1_000, 1)), ("Limbs-v0", (100, 100))):
    if name not in gymnasium.registry:  # this file is both run and imported
        gymnasium.register(name, lambda sizes=sizes: Noise(*sizes), disable_env_checker=True)


def rate(step, actions, size):
    actions = itertools.cycle([actions() for _ in range(16)])
    for _ in range(3):
        step(next(actions))
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS:
        step(next(actions))
        calls += 1
    return f"{calls * size / elapsed:11,.0f}"


def single():
    env = gymnasium.make(POLYPUCK)
    env.reset(seed=1)
    return rate(lambda action: env.step(action)[2] and env.reset(), env.action_space.sample, 1)


def parallel():
    env = ParallelGameEnv("polypuck")

    def step(actions):
        if not env.agents:
            env.reset()
        env.step(actions)

    return rate(step, lambda: {a: space.sample() for a, space in env.action_spaces.items()}, 2)


def vector(name, size, mode=None):
    envs = gymnasium.make_vec(name, size, vectorization_mode=mode)
    envs.reset(seed=1)
    return rate(envs.step, envs.action_space.sample, size)


def served(name):
    game, random = gym_game(Source(name)), np.random.default_rng(1)
    inputs = np.empty((SLOTS, len(game.spaces.observations)), np.float32)
    with connect(Endpoint(gym_command(Source(name)), SLOTS)) as link:
        env = Env(game, link)
        env.begin(env.players.slots, env.players.slots, None)

        def step(actions):
            env.act(actions)
            if len(ended := env.step()):
                env.begin(ended, random.integers(1_000, size=len(ended)), None)
            env.observe(inputs)

        shape = (SLOTS, game.spaces.action_width)
        return rate(step, lambda: random.integers(2, size=shape).astype(np.float32), SLOTS)


def main():
    print(single(), "PolyPuck, single")
    print(parallel(), "PolyPuck, PettingZoo")
    print(vector(POLYPUCK, 256, "sync"), "PolyPuck, 256 singles in SyncVectorEnv")
    for size in (8, 256, 4_096):
        print(vector(POLYPUCK, size), f"PolyPuck, a batch of {size:,}")
    os.chdir(Path(__file__).parent)  # where the host finds this module
    for name in ("CartPole-v1", "Pendulum-v1", "Wide-v0", "Limbs-v0"):
        print(vector(name, SLOTS, "sync"), f"{name}, {SLOTS} in SyncVectorEnv")
        module = "" if name in ("CartPole-v1", "Pendulum-v1") else f"{Path(__file__).stem}:"
        print(served(module + name), f"{name}, {SLOTS} over the link")


if __name__ == "__main__":
    main()
