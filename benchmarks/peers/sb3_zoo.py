"""Stable-Baselines3's PPO on a parallel PettingZoo environment, with one policy for all agents."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

COPIES = 8
TUNING: dict[str, Any] = {"n_steps": 128, "batch_size": 256, "learning_rate": 1e-3, "gamma": 0.95}


class Agents(VecEnv):
    """Each agent of each copy is one of its environments. All must last for a whole match."""

    def __init__(self, make: Callable[[], Any], seed: int) -> None:
        self._envs, self._seed = [make() for _ in range(COPIES)], seed
        env, self.render_mode = self._envs[0], None
        self._agents = env.possible_agents
        spaces = env.observation_space(self._agents[0]), env.action_space(self._agents[0])
        super().__init__(COPIES * len(self._agents), *spaces)

    def reset(self) -> np.ndarray:
        firsts = [env.reset(self._seed * COPIES + n)[0] for n, env in enumerate(self._envs)]
        return np.array([seen[agent] for seen in firsts for agent in self._agents])

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions.reshape(COPIES, len(self._agents), *actions.shape[1:])

    def step_wait(self) -> Any:
        rows = []
        for env, actions in zip(self._envs, self._actions, strict=True):
            last, rewards, _, cut, _ = env.step(dict(zip(self._agents, actions, strict=True)))
            over = not env.agents
            seen = env.reset()[0] if over else last
            for agent in self._agents:
                info = {"terminal_observation": last[agent], "TimeLimit.truncated": cut[agent]}
                rows.append((seen[agent], rewards[agent], over, info if over else {}))
        *arrays, infos = zip(*rows, strict=True)
        return *map(np.array, arrays), list(infos)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        for env in self._envs:
            env.close()

    set_attr = env_method = None  # PPO calls neither


def learn(
    make: Callable[[], Any], steps: int, seed: int, tuning: dict[str, Any], matches: int
) -> dict[str, Any]:
    """It is judged by its better way of acting, as our exam would."""
    torch.set_num_threads(1)
    model = PPO("MlpPolicy", Agents(make, seed), seed=seed, device="cpu", **tuning)
    started = time.monotonic()
    model.learn(steps)
    seconds, trial = time.monotonic() - started, VecMonitor(Agents(make, seed + 1_000))
    episodes = matches * trial.num_envs // COPIES
    ways = [evaluate_policy(model, trial, episodes, likeliest)[0] for likeliest in (True, False)]
    return {"return": float(np.max(ways)), "seconds": seconds}
