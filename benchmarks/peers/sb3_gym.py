"""Stable-Baselines3's PPO on a Gymnasium environment, with its defaults or its zoo's values."""

import copy
import time
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Box
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnv, VecNormalize, sync_envs_normalization

# The values in the zoo's hyperparams/ppo.yml, which has none for Taxi.
# fmt: off
ZOO: dict[str, dict[str, Any]] = {
    "CartPole-v1": {
        "n_envs": 8, "n_steps": 32, "batch_size": 256, "n_epochs": 20, "gamma": 0.98,
        "gae_lambda": 0.8, "learning_rate": lambda left: 1e-3 * left,
        "clip_range": lambda left: 0.2 * left,
    },
    "Acrobot-v1": {
        "normalize": True, "n_envs": 16, "n_steps": 256, "n_epochs": 4, "gae_lambda": 0.94,
    },
    "Pendulum-v1": {
        "n_envs": 4, "n_steps": 1024, "gamma": 0.9, "learning_rate": 1e-3, "use_sde": True,
        "sde_sample_freq": 4,
    },
    "LunarLander-v3": {
        "n_envs": 16, "n_steps": 1024, "n_epochs": 4, "gamma": 0.999, "gae_lambda": 0.98,
        "ent_coef": 0.01,
    },
    "MountainCarContinuous-v0": {
        "normalize": True, "n_steps": 8, "batch_size": 256, "gamma": 0.9999, "gae_lambda": 0.9,
        "learning_rate": 7.77e-5, "ent_coef": 0.00429, "clip_range": 0.1, "max_grad_norm": 5,
        "vf_coef": 0.19, "use_sde": True,
        "policy_kwargs": {"log_std_init": -3.29, "ortho_init": False},
    },
    "MountainCar-v0": {
        "normalize": True, "n_envs": 16, "n_steps": 16, "n_epochs": 4, "gae_lambda": 0.98,
    },
    "Hopper-v5": {
        "normalize": True, "n_steps": 512, "batch_size": 32, "n_epochs": 5, "gamma": 0.999,
        "gae_lambda": 0.99, "learning_rate": 9.80828e-5, "ent_coef": 0.00229519,
        "max_grad_norm": 0.7, "vf_coef": 0.835671,
        "policy_kwargs": {
            "log_std_init": -2, "ortho_init": False, "activation_fn": torch.nn.ReLU,
            "net_arch": [256, 256],
        },
    },
}
# For sb3-contrib's RecurrentPPO: the zoo's hyperparams/ppo_lstm.yml on CartPole without velocities.
LSTM: dict[str, Any] = ZOO["CartPole-v1"] | {
    "normalize": True, "recurrent": True,
    "policy_kwargs": {
        "ortho_init": False, "activation_fn": torch.nn.ReLU, "lstm_hidden_size": 64,
        "net_arch": [64],
    },
}
# fmt: on


class Returns(BaseCallback):
    """The step at which each training episode ended, and its return."""

    def __init__(self) -> None:
        super().__init__()
        self.curve: list[tuple[int, float]] = []

    def _on_step(self) -> bool:
        ended = [info["episode"] for info in self.locals["infos"] if "episode" in info]
        self.curve += [(self.num_timesteps, float(episode["r"])) for episode in ended]
        return True


def learn(
    name: str, steps: int, seed: int, tuning: dict[str, Any], episodes: int
) -> dict[str, Any]:
    """As `in_process.Result`. It is judged by its better way of acting, as our exam would."""
    torch.set_num_threads(1)
    settings = copy.deepcopy(tuning)
    normalize, count = settings.pop("normalize", False), settings.pop("n_envs", 1)
    env: VecEnv = make_vec_env(name, count, seed)
    trial: VecEnv = make_vec_env(name, 10, seed + 1_000)
    if normalize:
        inputs = isinstance(env.observation_space, Box)
        env = VecNormalize(env, norm_obs=inputs, gamma=settings.get("gamma", 0.99))
        trial = VecNormalize(trial, training=False, norm_obs=inputs, norm_reward=False)
    if settings.pop("recurrent", False):
        from sb3_contrib import RecurrentPPO

        model: Any = RecurrentPPO("MlpLstmPolicy", env, seed=seed, device="cpu", **settings)
    else:
        model = PPO("MlpPolicy", env, seed=seed, device="cpu", **settings)
    started = time.monotonic()
    model.learn(steps, returns := Returns())
    seconds = time.monotonic() - started
    sync_envs_normalization(env, trial)
    ways = [evaluate_policy(model, trial, episodes, likeliest)[0] for likeliest in (True, False)]
    return {"return": float(np.max(ways)), "seconds": seconds, "curve": returns.curve}
