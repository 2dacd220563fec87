"""Carries a policy over to a game whose inputs and actions have changed, matching them by name.

Each axis of a weight that depends on the game has a label for every place, and a number is copied
where its labels exist on both sides. What is new starts with no effect on what was kept.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rinkside_envs.game import Game
from rinkside_envs.spaces import Spaces
from rinkside_rl.model.network import Network
from rinkside_rl.model.policy import Metadata, Policy, Tensors
from rinkside_rl.model.spec import INPUTS, MEMORY

IDLE_LOGIT = 2.0  # of a new branch's choice 0, which in most games does nothing

Labels = Sequence[Hashable]


def warm_start(old: Policy, game: Game, memory: int, seed: int, **design: Any) -> Policy:
    """`memory` is the old policy's, unless that has none."""
    was, info = _renamed(old.metadata, game.spaces), game.info
    spaces = replace(game.spaces, normalize=game.spaces.normalize or was.spaces.normalize)
    metadata = Metadata(info.name, info.rules_version, spaces, was.hidden, memory=memory, **design)
    metadata = replace(
        metadata, stochastic=was.stochastic, layer_norm=was.layer_norm, own_critic=was.own_critic
    )
    (network := Network(metadata.spec)).initialize(seed)
    weights, known = network.weights(), _with_statistics(old)
    before, after = _labels(was), _labels(metadata)
    for name in _kept_weights(was, metadata, weights) & known.keys():
        if name not in after:
            weights[name] = known[name].copy()
            continue
        places = [_matches(*pair) for pair in zip(after[name], before[name], strict=True)]
        if name.endswith(("weight", "weight_ih")) or name == "head.bias":
            weights[name][:] = 0
        if len(places) < weights[name].ndim:
            places.insert(0, (np.arange(len(weights[name])),) * 2)
        ours, theirs = zip(*places, strict=True)
        weights[name][np.ix_(*ours)] = known[name][np.ix_(*theirs)]
    for name in weights.keys() - known.keys():  # a kept list that has only now got a flat list
        if ".context." in name and name.replace(".context.", ".first.") in known:
            weights[name][:] = 0
    _start_new_choices(weights, was.spaces, metadata)
    return Policy(metadata, weights)


def changes(old: Metadata, new: Metadata) -> Iterator[tuple[str, list[str], list[str], list[str]]]:
    """For inputs and then for actions: the names that are kept, new and dropped."""
    for kind, names in (("inputs", _inputs), ("actions", _actions)):
        was, now = dict.fromkeys(names(_renamed(old, new.spaces))), dict.fromkeys(names(new))
        kept, added = ([n for n in now if (n in was) == wanted] for wanted in (True, False))
        yield kind, kept, added, [name for name in was if name not in now]


def _renamed(old: Metadata, spaces: Spaces) -> Metadata:
    """A lone input `x` that has grown into an array is its `x_0`."""
    was, now = set(old.spaces.observations), set(spaces.observations)
    grown = {name for name in was - now if f"{name}_0" in now and f"{name}_0" not in was}
    names = tuple(f"{name}_0" if name in grown else name for name in old.spaces.observations)
    return replace(old, spaces=replace(old.spaces, observations=names))


def _inputs(metadata: Metadata) -> list[str]:
    spaces = metadata.seen
    return [
        *spaces.observations,
        *(f"{g.name}.{layer} ({g.height} × {g.width})" for g in spaces.grids for layer in g.layers),
        *(f"{each.name}.{feature}" for each in spaces.entities for feature in each.features),
    ]


def _actions(metadata: Metadata) -> list[str]:
    branches = metadata.spaces.actions.items()
    choices = (f"{branch}={choice}" for branch, each in branches for choice in each)
    return [*choices, *metadata.spaces.amounts]


def _with_statistics(policy: Policy) -> Tensors:
    """Inputs that were taken as they are have the mean 0 and the deviation 1."""
    if not policy.spec.inputs:
        return policy.weights
    ones, weights = np.ones(policy.spec.inputs, np.float32), policy.weights
    known = {f"{INPUTS}.mean": 0 * ones, f"{INPUTS}.deviation": ones} | weights
    return known | {f"{INPUTS}.batches": ones * weights.get(f"{INPUTS}.batches", 1)}


def _kept_weights(old: Metadata, new: Metadata, weights: Tensors) -> set[str]:
    """All but those of a grid whose size has changed."""
    sizes = {group.prefix: group.shape[:2] for group in old.spec.groups}
    grids = (group for group in new.spec.groups if group.encoder == "grid")
    resized = {group.prefix for group in grids if sizes.get(group.prefix) != group.shape[:2]}
    return {name for name in weights if name.split(".")[0] not in resized}


def _labels(metadata: Metadata) -> dict[str, tuple[Labels, ...]]:
    """By the weight's name. A matrix with one list has it for its columns."""
    spaces, spec = metadata.seen, metadata.spec
    parts: list[Labels] = [spaces.observations] * bool(spaces.observations)
    parts += [grid.layers for grid in spaces.grids] + [each.features for each in spaces.entities]
    labels: dict[str, tuple[Labels, ...]] = {}
    features: list[Hashable] = []
    for group, names in zip(spec.groups, parts, strict=True):
        scale = INPUTS if group.name == INPUTS else f"{group.prefix}.scale"
        labels |= {
            f"{scale}.{each}": (names,) for each in ("mean", "deviation", "batches", "damping")
        }
        own = (group.prefix, group.shape[:-1])
        features += names if group.name == INPUTS else [(own, n) for n in range(group.width)]
        if group.encoder == "grid":
            cells = range(group.convolutions[0].kernel ** 2)
            labels[f"{group.prefix}.layers.0.weight"] = ([(c, n) for c in cells for n in names],)
        elif group.encoder == "entities":
            labels[f"{group.prefix}.first.weight"] = (names,)
            labels[f"{group.prefix}.context.weight"] = (spaces.observations,)
    read = [*features, *((MEMORY, unit) for unit in range(spec.memory))]
    outputs = [*_actions(metadata), None]  # and the value
    return labels | {
        "memory.weight_ih": (features,),
        "trunk.0.weight": (read,),
        "critic.0.weight": (read,),
        "head.weight": (outputs, range(spec.hidden[-1])),
        "head.bias": (outputs,),
        "log_std": (spaces.amounts,),
    }


def _matches(ours: Labels, theirs: Labels) -> tuple[np.ndarray, np.ndarray]:
    """The places of the labels that both have."""
    places = {label: place for place, label in enumerate(theirs)}
    pairs = [(place, places[label]) for place, label in enumerate(ours) if label in places]
    first, second = np.array(pairs, int).reshape(-1, 2).T
    return first, second


def _start_new_choices(weights: Tensors, old: Spaces, new: Metadata) -> None:
    """One in a kept branch gets the mean of the kept logits, so it is tried and never preferred."""
    for (branch, choices), logits in zip(new.spaces.actions.items(), new.spec.logits, strict=True):
        kept = np.isin(choices, old.actions.get(branch, ()))
        weight, bias = weights["head.weight"][logits], weights["head.bias"][logits]
        if kept.any():
            weight[~kept], bias[~kept] = weight[kept].mean(0), bias[kept].mean()
        else:
            bias[choices.index("0") if "0" in choices else 0] = IDLE_LOGIT
