"""Our loss replaces RLlib's, so it must be the same loss. Ray itself is never started."""

import gymnasium
import numpy as np
import pytest
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import DEFAULT_MODULE_ID, Columns
from ray.rllib.core.distribution.torch.torch_distribution import TorchMultiCategorical
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.utils.postprocessing.value_predictions import compute_value_targets
from torch.distributions import Categorical, Normal

from rinkside_envs.game import Spaces
from rinkside_rl.model.network import Network
from rinkside_rl.model.spec import INPUTS
from rinkside_rl.ppo.advantages import estimate_advantages
from rinkside_rl.ppo.loss import ppo_loss
from tests.support.learning import hyperparameters, minibatch, random_policy

NORM = torch.nn.LayerNorm(16, elementwise_affine=False)
NAMES = tuple("abcde")
CASES = {
    "branches": (
        Spaces(1, NAMES, {"x": tuple("012"), "y": tuple("0123")}),
        gymnasium.spaces.MultiDiscrete([3, 4]),
    ),
    "amounts": (Spaces(1, NAMES, {}, ("u", "v")), gymnasium.spaces.Box(-1, 1, (2,))),
}


def plain_outputs(network, observations):
    """The same layers as torch runs them."""
    values = network.prepare({INPUTS: observations})[INPUTS]
    actor, critic = (
        torch.nn.Sequential(*[part for layer in trunk for part in (layer, NORM, torch.nn.ReLU())])
        for trunk in (network.trunk, network.trunks[-1])
    )
    return torch.cat([network.head(actor(values)).T[:-1], network.head(critic(values)).T[-1:]])


class Wrapped(TorchRLModule, ValueFunctionAPI):
    """Our network under RLlib's own distributions."""

    def setup(self):
        self.network = Network.of(self.model_config["policy"])
        if sizes := self.network.spec.branches:
            self.action_dist_cls = TorchMultiCategorical.get_partial_dist_cls(
                input_lens=list(sizes)
            )

    def _forward(self, batch, **_):
        outputs = plain_outputs(self.network, batch[Columns.OBS])
        log_std = self.network.log_std[:, None].expand_as(outputs[self.network.spec.means])
        return {Columns.ACTION_DIST_INPUTS: torch.cat([outputs[:-1], log_std]).T}

    def compute_values(self, batch, embeddings=None):
        return plain_outputs(self.network, batch[Columns.OBS])[-1]


def rllib_learner(policy, action_space, settings):
    observation_space = gymnasium.spaces.Box(-9, 9, (len(NAMES),))
    config = PPOConfig().training(
        clip_param=settings.clip,
        entropy_coeff=settings.entropy,
        vf_loss_coeff=settings.value_loss,
        vf_clip_param=float("inf"),
        use_kl_loss=False,
    )
    config.rl_module(rl_module_spec=RLModuleSpec(Wrapped, model_config={"policy": policy}))
    return config.build_learner(spaces={DEFAULT_MODULE_ID: (observation_space, action_space)})


def our_loss(network, observations, targets, settings):
    loss, health = ppo_loss(network, network.prepare(observations), targets, settings)
    loss.backward()
    return loss, health[-1]


@pytest.mark.parametrize("case", CASES)
def test_the_loss_and_its_gradients_are_rllibs(case):
    (spaces, action_space), settings = CASES[case], hyperparameters(entropy=0.05)
    policy = random_policy(spaces)
    groups, targets = minibatch(policy)
    observations, (actions, log_p, advantages, returns, _) = groups[INPUTS], targets

    ours = Network.of(policy)
    found, clip_fraction = our_loss(ours, groups, targets, settings)

    learner = rllib_learner(policy, action_space, settings)
    module = learner.module[DEFAULT_MODULE_ID]
    batch = {
        Columns.OBS: observations,
        Columns.ACTIONS: actions,
        Columns.ACTION_LOGP: log_p,
        Columns.ADVANTAGES: advantages,
        Columns.VALUE_TARGETS: returns,
    }
    forward = module.forward_train(batch)
    expected = learner.compute_loss_for_module(
        module_id=DEFAULT_MODULE_ID, config=learner.config, batch=batch | forward, fwd_out=forward
    )
    expected.backward()

    assert 0.3 < clip_fraction < 0.9
    torch.testing.assert_close(found, expected)
    for mine, theirs in zip(ours.parameters(), module.network.parameters(), strict=True):
        if mine.numel():
            torch.testing.assert_close(mine.grad, theirs.grad)


@pytest.mark.parametrize("seed", range(8))
def test_the_gradients_are_torchs_for_any_mix_of_actions(seed):
    """RLlib takes a mix in another layout, so torch's own distributions stand in for its."""
    random, settings = (
        np.random.default_rng(seed),
        hyperparameters(entropy=0.05, value_loss=0.7, clip=0.1),
    )
    critic = ("own", "shared")[seed // 4]
    sizes, amounts = random.integers(1, 6, 1 + seed % 3).tolist(), "uvw"[: seed % 4]
    branches = {f"branch_{n}": tuple("abcde"[:size]) for n, size in enumerate(sizes)}
    policy = random_policy(Spaces(1, NAMES, branches, tuple(amounts), normalize=True), seed, critic)
    groups, targets = minibatch(policy)
    observations, (actions, log_p, advantages, returns, _) = groups[INPUTS], targets
    ours, theirs = Network.of(policy), Network.of(policy)
    found, _ = our_loss(ours, groups, targets, settings)

    *heads, values = plain_outputs(theirs, observations).T.split(
        [*sizes, *[1] * len(amounts), 1], 1
    )
    parts = [Categorical(logits=logits) for logits in heads[: len(sizes)]]
    parts += map(
        Normal, [mean[:, 0] for mean in heads[len(sizes) :]], theirs.log_std.exp(), strict=True
    )
    ratio = (sum(p.log_prob(a) for p, a in zip(parts, actions.T, strict=True)) - log_p).exp()
    objective = torch.minimum(ratio * advantages, ratio.clamp(0.9, 1.1) * advantages)
    entropy = sum(part.entropy() for part in parts)
    expected = (0.7 * (values[:, 0] - returns) ** 2 - objective - 0.05 * entropy).mean()
    expected.backward()

    torch.testing.assert_close(found, expected)
    for mine, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        if mine.numel():
            torch.testing.assert_close(mine.grad, other.grad)


def test_the_advantages_are_rllibs():
    rewards, values = np.random.default_rng(0).normal(size=(2, 31, 1)).astype(np.float32)
    ends, last = np.zeros((31, 1), np.int8), np.arange(31) == 30
    found = estimate_advantages(rewards[:30], values, ends, ends == 0, 0.9, 0.8)
    rewards[30] = values[30]  # RLlib's extra row carries the bootstrap
    targets = compute_value_targets(values[:, 0], rewards[:, 0], last & False, last, 0.9, 0.8)
    np.testing.assert_allclose(found[:, 0], (targets - values[:, 0])[:30], atol=1e-5)
