"""Small networks, batches and policies, and the training loop without Ray."""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from rinkside_envs.game import Spaces
from rinkside_envs.polypuck import GAME
from rinkside_proto import End
from rinkside_rl.config.experiment import load_settings
from rinkside_rl.config.games import find_game
from rinkside_rl.config.resolution import resolve
from rinkside_rl.config.run_config import RunConfig
from rinkside_rl.config.settings import PPO, Model
from rinkside_rl.evaluation.exam import Exam
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.network import new_policy
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.ppo.hyperparameters import Hyperparameters
from rinkside_rl.ppo.learner import Learner
from rinkside_rl.ppo.loss import Targets
from rinkside_rl.rollout.sampler import Sampler
from rinkside_rl.train.local_backend import LocalBackend
from rinkside_rl.train.loop import Loop

MIXED = Spaces(1, tuple("abcde"), {"x": ("0", "1", "2"), "y": ("0", "1")}, ("u", "v"))

_charts = tempfile.TemporaryDirectory()


def hyperparameters(epochs=2, minibatch=2_048, sparsity=0, **settings):
    return Hyperparameters.of(PPO(**settings), epochs, minibatch, sparsity=sparsity)


def random_policy(spaces=MIXED, seed=0, critic="own"):
    """One with opinions, unlike a new network's."""
    model = Model(hidden=(16, 16), critic=critic)
    policy = new_policy(replace(GAME, spaces=spaces), model, seed).changed(stochastic=False)
    head = policy.weights["head.weight"]
    head *= 100
    head[-1] = head[0, ::-1]
    return policy


def sampled_batch(policy, rows=512, seed=0):
    """Matches of one step, in which choice 0 of the first branch pays."""
    rng, inference = np.random.default_rng(seed), Inference(policy)
    inputs = rng.normal(size=(2, rows, len(policy.metadata.spaces.observations))).astype("f")
    outputs = inference.outputs({INPUTS: inputs[0]})
    actions = inference.choose(outputs + inference.noise(rng, rows))
    ends = np.array([[End.RUNNING], [End.FINISHED]], np.int8).repeat(rows, 1)
    step = actions, inference.log_p(outputs, actions), (actions[:, 0] == 0).astype("f")
    return Batch({INPUTS: inputs}, ends, ends == End.RUNNING, *(each[None] for each in step))


def learner_of(policy, precision="fp32", device="cpu"):
    return Learner(policy, {}, precision, device)


def config_for(*overrides, experiment=None):
    settings = load_settings(experiment, overrides)
    game = find_game(settings)
    return RunConfig(resolve(settings, game), game)


def loop_for(*overrides, start=None, workers=1, device="cpu"):
    """It launches no game until it steps."""
    torch.set_num_threads(1)
    backend = LocalBackend([Sampler(worker) for worker in range(workers)], device)
    return Loop(config_for(*overrides), backend, Path(_charts.name), start)


def updates(loop):
    """Trains through real hosts and sockets, and yields after each update."""
    with contextlib.closing(loop.backend):
        while True:
            before = loop.updates
            loop.step()
            if loop.updates > before:
                yield


def trained(*overrides, steps, **options):
    """A loop after so many steps, and its exam."""
    loop = loop_for(*overrides, **options)
    with contextlib.closing(updates(loop)) as training:
        while loop.steps < steps:
            next(training)
    return loop, Exam(loop.config.exam, loop.config.game)


def minibatch(policy, device="cpu"):
    """The observations and the targets of steps that an older policy played."""
    batch = sampled_batch(policy)
    inputs, actions, log_p, rewards = (
        torch.tensor(each[0], device=device)
        for each in (batch.observations[INPUTS], batch.actions, batch.log_p, batch.rewards)
    )
    spread = torch.linspace(-0.5, 0.5, len(log_p), device=device)
    advantages = rewards + (40 * spread).sin() - 0.3
    return {INPUTS: inputs}, Targets(
        actions, log_p + spread, advantages, rewards, torch.ones_like(rewards)
    )
