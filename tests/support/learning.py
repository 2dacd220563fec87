"""Small networks, batches and policies, and training without Ray."""

import contextlib

import numpy as np
import torch

from rinkside_envs.game import Spaces
from rinkside_envs.polypuck import GAME
from rinkside_rl.actor import Actor
from rinkside_rl.batch import Batch
from rinkside_rl.coach import Coach, Update, first_checkpoint
from rinkside_rl.exam import Exam
from rinkside_rl.experiment import load_settings
from rinkside_rl.games import find_game
from rinkside_rl.network import Network
from rinkside_rl.policy import About, Policy
from rinkside_rl.ppo import Trainer
from rinkside_rl.resolution import resolve
from rinkside_rl.sampler import Sampler

MIXED = Spaces(1, tuple("abcde"), {"x": ("0", "1", "2"), "y": ("0", "1")}, ("u", "v"), True)


def random_policy(spaces=MIXED, seed=0):
    """One with opinions, unlike a new network's."""
    network = Network(spaces, (16, 16))
    network.initialize(seed)
    with torch.no_grad():
        network.head.weight *= 100
        network.head.weight[-1] = network.head.weight[0].flip(0)
    return Policy(About("polypuck", GAME.info.rules_version, spaces, (16, 16)), network.weights())


def sampled_batch(policy, rows=512, seed=0):
    """Steps in which choice 0 of the first branch pays."""
    random, actor = np.random.default_rng(seed), Actor(policy)
    observations = random.normal(size=(rows, len(policy.about.spaces.observations))).astype("f")
    outputs = actor.outputs(observations)
    actions = actor.choose(outputs + actor.noise(random, rows))
    log_p, values = actor.appraise(outputs, actions)
    returns = (actions[:, 0] == 0).astype("f")
    return Batch(observations, actions, log_p, returns - values, returns, *np.ones((2, rows), bool))


def coach_for(*overrides, experiment=None, start=None):
    settings = load_settings(experiment, overrides)
    game = find_game(settings)
    settings = resolve(settings, game)
    return Coach(settings, game, start or first_checkpoint(settings, game))


def updates(coach):
    """Trains through a real host and socket, and yields after each update."""
    torch.set_num_threads(1)
    trainer = Trainer(Network.of(coach.policy))
    trainer.load(coach.policy.weights, coach.moments)
    with contextlib.closing(Sampler(0)) as sampler:
        while True:
            fragment = sampler.sample(coach.assignment(), coach.updates)
            fragment.batch = fragment.batch and Batch(*map(np.copy, fragment.batch))
            coach.receive(0, fragment)
            if batches := coach.ready_batches():
                health = trainer.update(batches, coach.settings.ppo, coach.steps)
                coach.learned(Update(health, trainer.network.weights(), trainer.moments(), 0))
                yield


def trained(*overrides, steps):
    """A coach after so many steps, and its exam."""
    coach = coach_for(*overrides)
    with contextlib.closing(updates(coach)) as training:
        while coach.steps < steps:
            next(training)
    return coach, Exam.of(coach.settings, coach.assignment().game)
