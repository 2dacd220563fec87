"""Gives Gymnasium's normalising wrappers the same statistics in every copy of an environment.

Left alone, each copy learns its own from nothing. A policy would then see other numbers in an
evaluation than in training. So the statistics come from one seeded spell of random play, and stay.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import NormalizeObservation, NormalizeReward

from rinkside_envs.launcher import LOADING

CALIBRATION_STEPS = 2_000
UNMOVED = 1e-6  # more than the variance that a constant keeps from a wrapper's prior
STATISTICS = {NormalizeObservation: "obs_rms", NormalizeReward: "return_rms"}


def freeze_statistics(envs: Sequence[gymnasium.Env[Any, Any]]) -> None:
    if not any(_normalizers(envs[0])):
        return
    _play_at_random(envs[0])
    for copies in zip(*(list(_normalizers(env)) for env in envs), strict=True):
        first, name = copies[0]
        shared = getattr(first, name)
        # What random play never moved would be blown up once a bot moves it, and then clipped.
        shared.var = np.where(shared.var < UNMOVED * (1 + shared.mean**2), 1, shared.var)
        for wrapper, _ in copies:
            setattr(wrapper, name, shared)
            wrapper.update_running_mean = False


def _normalizers(env: Any) -> Iterator[tuple[Any, str]]:
    """Each wrapper that is still learning, with the name of its statistics."""
    while isinstance(env, gymnasium.Wrapper):
        for kind, name in STATISTICS.items():
            if isinstance(env, kind) and env.update_running_mean:  # type: ignore[attr-defined]
                yield env, name
        env = env.env


def _play_at_random(env: gymnasium.Env[Any, Any]) -> None:
    env.action_space.seed(0)
    env.reset(seed=0)
    for step in range(1, CALIBRATION_STEPS):
        if any(env.step(env.action_space.sample())[2:4]):
            env.reset(seed=step)
        if not step % 100:
            print(f"{LOADING}the wrappers' statistics", flush=True)
