"""Turns the files of `imitate` into batches, and teaches them to a run's first policy."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rinkside_envs.game import Game
from rinkside_proto import End
from rinkside_rl.config.settings import Settings
from rinkside_rl.model.batch import Batch
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.limits import HISTORY, STARTED
from rinkside_rl.model.policy import Policy, under
from rinkside_rl.model.spec import INPUTS, MEMORY
from rinkside_rl.ppo.imitation import imitate
from rinkside_rl.rollout.slider_draws import draw_values, weights_for
from rinkside_rl.storage.demonstration_file import Demonstrations, fitting_demonstrations

FIRST_WEIGHT = 0.5  # of the imitation loss, beside PPO's


def recorded_batches(settings: Settings, game: Game, policy: Policy) -> list[Batch]:
    """One for each file and each role that is trained."""
    rng = np.random.default_rng(settings.seed)
    files = (fitting_demonstrations(Path(name), game, policy.trained) for name in settings.imitate)
    return [
        _batch(recorded, role, own, settings, rng)
        for recorded in files
        for role, own in policy.trained.items()
        if role in recorded.header.spaces
    ]


def imitated(policy: Policy, batches: Sequence[Batch], settings: Settings) -> Policy:
    """The recorded steps count as steps that it has trained on."""
    roles = policy.by_role
    for role in {batch.role for batch in batches}:
        own = [batch for batch in batches if batch.role == role]
        roles[role] = imitate(roles[role], own, settings.ppo.discount_for())
    return policy.with_roles(roles).changed(steps=sum(batch.steps for batch in batches))


def imitation_weight(batches: Sequence[Batch], steps: int, progress: float) -> float:
    """It falls as the bot's own steps come to outnumber the recorded ones, and ends at 0."""
    recorded = sum(batch.steps for batch in batches)
    return FIRST_WEIGHT * min(recorded / max(steps, 1), 1) * max(1 - progress, 0)


def _batch(
    recorded: Demonstrations,
    role: str,
    policy: Policy,
    settings: Settings,
    rng: np.random.Generator,
) -> Batch:
    """It has one row. Each match ends with one more state, which repeats its last observation."""
    tensors, metadata = recorded.of_role(role), policy.metadata
    decisions = np.repeat(np.arange(len(tensors["last"])), 1 + tensors["last"])
    acting = np.diff(decisions, prepend=-1) > 0
    observations = {name: own[decisions] for name, own in under("observations", tensors).items()}
    actions, count = tensors["actions"][decisions], len(decisions)
    # The teacher had no sliders. Nor does its last action count, or the bot would just repeat that.
    sliders = draw_values(rng, count, len(metadata.sliders))[np.cumsum(~acting) - ~acting]
    state = np.zeros((count, HISTORY + actions.shape[1]), np.float32)
    state[:, STARTED], state[:, HISTORY:] = 1, rng.permutation(actions)
    if policy.spec.inputs:
        seen = observations.get(INPUTS, np.empty((count, 0), np.float32))
        observations[INPUTS] = Inference(policy).inputs(seen, sliders, state)
    if metadata.memory:
        observations[MEMORY] = np.zeros((count, metadata.memory), np.float32)
    terms = [*settings.rewards]
    base = np.array([*settings.rewards.values()], np.float32)
    weights = weights_for(sliders, metadata.sliders, terms, base)
    rewards = np.zeros(count, np.float32)
    for term, earned in zip(recorded.header.terms, tensors["terms"][decisions].T, strict=True):
        if term in terms:
            rewards += earned * weights[:, terms.index(term)] * acting
    ends = np.where(acting, End.RUNNING.value, End.FINISHED.value).astype(np.int8)
    return Batch(
        {name: own[:, None] for name, own in observations.items()},
        ends[:, None],
        acting[:, None],
        actions[:-1, None],
        np.zeros((count - 1, 1), np.float32),
        rewards[:-1, None],
        role,
    )
