"""The learner's unrolled memory is the memory that played, in a game of turns too."""

import dataclasses

import numpy as np
import pytest

from rinkside_envs.artillery import GAME
from rinkside_envs.env import Env
from rinkside_envs.local_link import LocalLink
from rinkside_proto import End
from rinkside_rl.model.spec import MEMORY
from rinkside_rl.ppo.states import States
from rinkside_rl.rollout.collector import Collector
from rinkside_rl.rollout.controllers import PolicyController
from rinkside_rl.rollout.messages import Fragment
from tests.godot.policies import random_policy
from tests.support.learning import hyperparameters, learner_of, loop_for

POLICY = random_policy(GAME.info.name, GAME.spaces, memory=5)


@pytest.fixture(scope="module")
def batch():
    assignment = loop_for("game=artillery", "model.precision=fp32").assignment()
    assignment = dataclasses.replace(assignment, policy=POLICY, exploring=0)
    collector = Collector(Env(GAME, LocalLink(GAME, 3)), assignment, np.random.default_rng(0))
    collector.fill(fragment := Fragment(0, 0), assignment, 3_000)
    return fragment.batches[0]


def test_memory_waits_with_the_player_and_is_cleared_with_the_match(batch):
    memory, running = batch.observations[MEMORY], batch.ends[:-1] == End.RUNNING
    moved, waiting = (memory[1:] != memory[:-1]).any(-1), running & ~batch.acting[:-1]
    assert min(waiting.sum(), (~running).sum()) > 3
    assert moved[batch.acting[:-1]].mean() > 0.9
    assert not moved[waiting].any()
    assert not memory[1:][~running].any()


def test_the_learner_unrolls_to_the_workers_probabilities(batch):
    settings = hyperparameters(epochs=1, minibatch=10**6)
    learner = learner_of(POLICY)
    states = States([batch, batch], learner.device)
    _, targets, _ = learner._prepare(states, settings)
    np.testing.assert_allclose(targets[states.steps, -4], states.log_p[states.steps], atol=1e-4)
    assert learner.update([batch], settings, 0).health


def test_a_controller_starts_each_match_and_each_link_with_no_memory():
    controller = PolicyController(POLICY, GAME)

    def commands(env):
        env.begin(env.slots, np.array([7]), "scripted", player=controller)
        return [(env.step(), env.link.commands[0, 0].tolist())[1] for _ in range(200)][1:]

    first = commands(env := Env(GAME, LocalLink(GAME, 1)))
    assert commands(Env(GAME, LocalLink(GAME, 1))) == first
    assert commands(env) == commands(env) == first
    assert len(set(first)) > 2
