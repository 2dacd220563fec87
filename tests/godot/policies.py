"""Untrained policies whose actions depend on their inputs."""

import numpy as np

from rinkside_envs.spaces import MASK, Entities, Grid, Spaces
from rinkside_rl.model.calibration import Calibration
from rinkside_rl.model.inference import Inference
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Metadata, Policy
from rinkside_rl.model.sliders import Slider
from rinkside_rl.model.spec import DAMPING, INPUTS, MEMORY

GROUPED = Spaces(
    1,
    tuple("abcde"),
    {"move": ("left", "stay", "right"), "fire": ("no", "yes")},
    ("aim", "power"),
    grids=(Grid("tiles", 7, 18, ("wall", "coin", "foe")),),
    entities=(Entities("shots", 6, ("dx", "dy", "speed")),),
    masked=True,
)
SLIDERS = {"bold": Slider({"hits": (0, 1)}), "calm": Slider({"noise": (0, -1)})}
SCALE = Calibration("rival", "win_rate", (8.0, 3.0, 2.0, 1.0, 0.0), (0.1, 0.3, 0.5, 0.7, 0.9))


def random_policy(
    game, spaces, hidden=(30, 17), rules_version=1, layer_norm=True, memory=0, **design
):
    random = np.random.default_rng(0)
    metadata = Metadata(
        game, rules_version, spaces, hidden, layer_norm=layer_norm, memory=memory, **design
    )
    weights = {
        name: random.normal(0, array.shape[-1] ** -0.5 if array.ndim > 1 else 0.1, array.shape)
        for name, array in Network(metadata.spec).weights().items()
    }
    for name in [name.removesuffix("mean") for name in weights if name.endswith(".mean")]:
        size = len(weights[f"{name}mean"])
        weights[f"{name}mean"] = random.normal(0, 3, size)
        weights[f"{name}deviation"] = random.uniform(0.5, 4, size)
    if DAMPING in weights:
        weights[DAMPING] = np.linspace(1, 1.5, len(weights[DAMPING]))
    weights = {name: array.astype(np.float32) for name, array in weights.items()}
    return Policy(metadata, weights)


def wild_observations(spaces, count):
    """Some lie so far out that a normalised policy clips them."""
    size = (count, len(spaces.observations))
    return (3 * np.random.default_rng(1).standard_t(2, size)).astype(np.float32)


def random_groups(policy, count):
    """All that the policy takes, for so many players. Absent entities hold numbers too."""
    spaces, rng = policy.metadata.spaces, np.random.default_rng(2)
    groups = spaces.allocate(count)
    for array in groups.values():
        array[:] = rng.integers(2, size=array.shape) * rng.uniform(0, 9, array.shape)
    if spaces.masked:
        for logits in policy.spec.logits:
            groups[MASK][:, logits.stop - 1] |= ~groups[MASK][:, logits].any(1)
    memory = rng.uniform(-1, 1, (count, policy.metadata.memory)).astype("f")
    own = {INPUTS: wild_observations(spaces, count), MEMORY: memory}
    return groups | {name: array for name, array in own.items() if array.size}


def played(policy, seen, sliders):
    """actions[step, player] of one match, in which the players see seen[step, player]."""
    inference, metadata, actions = Inference(policy), policy.metadata, []
    state = np.zeros((len(sliders), metadata.state_width), np.float32)
    memory, limits_state = np.hsplit(state, [metadata.memory])
    for observations in seen:
        groups, after = (
            {INPUTS: inference.inputs(observations, sliders, limits_state)},
            memory.copy(),
        )
        actions.append(inference.likeliest(groups | {MEMORY: memory.copy()}, after))
        free = np.ones(len(state), bool)
        if limiter := inference.limiter:
            free, everyone = limiter.is_free(limits_state), free
            actions[-1] = limiter.advance(limits_state, actions[-1], everyone)
        memory[free] = after[free]
    return np.array(actions)


def disagreements(policy, game, decisions):
    """For each command, how far each (observations, action) pair is from what Python commands."""
    observations, actions = zip(*decisions, strict=True)
    wanted = game.info.command_channels[-1].allocate(len(decisions))
    players = np.arange(len(decisions)), np.zeros(len(decisions), int)
    likeliest = Inference(policy).likeliest({INPUTS: np.array(observations, np.float32)})
    game.task().command({}, players, likeliest, wanted)
    return {
        name: np.abs([action[name] for action in actions] - wanted[name][:, 0])
        for name in wanted.dtype.names
    }


def assert_same_chances(actions, policy, observations):
    """Each column has the mean, the spread and the dependence on the inputs of the policy's own."""
    inference, random = Inference(policy), np.random.default_rng(0)
    outputs = inference.outputs({INPUTS: observations})
    own, again = (
        inference.playable(inference.choose(outputs + inference.noise(random, len(actions))))
        for _ in range(2)
    )
    margin = 8 / np.sqrt(len(actions))
    np.testing.assert_allclose(actions.mean(0), own.mean(0), atol=margin)
    np.testing.assert_allclose((actions - own).std(0), (again - own).std(0), atol=margin)
