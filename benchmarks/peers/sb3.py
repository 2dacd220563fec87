"""Stable-Baselines3's PPO, with a batched VecEnv and one trunk for policy and value."""

import argparse
import itertools
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv

from benchmarks.peers import ENV_ID, Meter, parse
from rinkside_envs.polypuck import GAME
from rinkside_rl.config.settings import Settings
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Metadata, Policy
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.storage.policy_file import write_policy

SNAPSHOT_SECONDS = 2.0


class Batched(VecEnv):
    def __init__(self, settings: Settings) -> None:
        size, self._seed = settings.matches_per_worker, settings.seed
        self._env = gymnasium.make_vec(
            ENV_ID, size, autoreset_mode="SameStep", rewards=settings.rewards
        )
        self._nothing: list[dict[str, Any]] = [{}] * size  # no match is cut, so none needs an info
        super().__init__(size, self._env.single_observation_space, self._env.single_action_space)

    def reset(self) -> Any:
        return self._env.reset(seed=self._seed)[0]

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, _ = self._env.step(self._actions)
        return observations, rewards, terminated | truncated, self._nothing

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * self.num_envs

    def _unused(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError

    close = set_attr = env_method = env_is_wrapped = _unused


class Trunk(BaseFeaturesExtractor):
    def __init__(self, space: gymnasium.spaces.Box, hidden: tuple[int, ...], bf16: bool) -> None:
        super().__init__(space, hidden[-1])
        pairs = itertools.pairwise((*space.shape, *hidden))
        self.trunk = torch.nn.ModuleList(torch.nn.Linear(*pair) for pair in pairs)
        self._bf16 = bf16

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", enabled=self._bf16):
            for layer in self.trunk:
                values = layer(values).relu_()
        return values.float()


def build(settings: Settings) -> PPO:
    ppo = settings.ppo
    torch.distributions.Distribution.set_default_validate_args(False)
    trunk = {"hidden": settings.model.hidden, "bf16": settings.model.precision == "bf16"}
    return PPO(
        "MlpPolicy",
        Batched(settings),
        n_steps=ppo.batch // settings.matches_per_worker,
        batch_size=ppo.minibatch,
        n_epochs=ppo.epochs,
        gamma=ppo.discount,
        gae_lambda=ppo.gae_lambda,
        clip_range=ppo.clip,
        vf_coef=ppo.value_loss,
        max_grad_norm=ppo.max_gradient,
        seed=settings.seed,
        device="cpu",
        policy_kwargs={
            "features_extractor_class": Trunk,
            "features_extractor_kwargs": trunk,
            "net_arch": [],
            "optimizer_kwargs": {"eps": 1e-5, "fused": True},
        },
    )


def as_policy(model: PPO, blank: Policy) -> Policy:
    """The same network as a Rinkside policy, so that one evaluation judges both trainers."""
    policy = model.policy
    weights = {name: t.numpy() for name, t in policy.features_extractor.state_dict().items()}
    for part in ("weight", "bias"):
        heads = [head.state_dict()[part] for head in (policy.action_net, policy.value_net)]
        weights[f"head.{part}"] = np.concatenate(heads)
    return Policy(blank.metadata, blank.weights | weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, help="a folder for a policy every two seconds")
    options, settings = parse(parser)
    torch.set_num_threads(options.threads)
    model, meter, ppo = build(settings), Meter(settings.stop.seconds), settings.ppo
    about = Metadata(GAME.info.name, GAME.info.rules_version, GAME.spaces, settings.model.hidden)
    blank, saved_at = Policy(about, Network(about.spec).weights()), time.monotonic()

    def scheduled() -> Hyperparameters:
        progress = model.num_timesteps / ppo.decay_steps
        return Hyperparameters.of(ppo, ppo.epochs, ppo.minibatch, progress)

    model.set_logger(Logger(None, []))
    model.lr_schedule = lambda _: scheduled().lr
    while model.num_timesteps < (settings.stop.steps or float("inf")):
        model.ent_coef = scheduled().entropy
        model.learn(ppo.batch, reset_num_timesteps=False)
        if options.out and time.monotonic() - saved_at >= SNAPSHOT_SECONDS:
            saved_at, file = time.monotonic(), f"step-{model.num_timesteps:013d}.safetensors"
            write_policy(options.out / file, as_policy(model, blank))
        if not meter.mark(model.num_timesteps):
            break
    meter.print()


if __name__ == "__main__":
    main()
