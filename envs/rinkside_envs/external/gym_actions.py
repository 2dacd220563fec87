"""Translates between a Gymnasium environment's actions and the link's commands."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Tuple
from numpy.typing import NDArray

from rinkside_envs.external.gym_spaces import Flat, assemble, ends, leaves
from rinkside_envs.game import Floats
from rinkside_envs.spaces import MASK
from rinkside_proto.errors import GameError, UserError
from rinkside_proto.limits import MAX_FIELDS
from rinkside_proto.table import FLOAT_MAX, Channel, Field, Kind

METHOD = "action_masks"


class Actions:
    """One command field for each number of an action."""

    def __init__(self, space: gymnasium.Space[Any]) -> None:
        self._space, self._leaves = space, list(leaves(space))
        for leaf in self._leaves:
            if not isinstance(leaf.space, Flat):
                raise UserError(
                    f"{leaf.name('action')} is a {type(leaf.space).__name__}, but an action is "
                    "made of Box, Discrete, MultiDiscrete and MultiBinary spaces"
                )
        self._counts = [math.prod(leaf.space.shape) for leaf in self._leaves]
        if not 0 < (count := sum(self._counts)) <= MAX_FIELDS:
            raise UserError(f"an action has {count:,} numbers, but may have 1 to {MAX_FIELDS:,}")
        fields = []
        for leaf, count in zip(self._leaves, self._counts, strict=True):
            whole = not np.issubdtype(leaf.space.dtype, np.floating)
            limits = (
                e.astype(float).clip(-FLOAT_MAX, FLOAT_MAX).tolist() for e in ends(leaf.space)
            )
            for name, low, high in zip(leaf.names("action", count), *limits, strict=True):
                fields.append(Field(name, low, high, whole, default=min(max(0, low), high)))
        self.fields = tuple(fields)
        self.choices = _choices(space)

    def mask_channel(self, number: int) -> Channel:
        shape = 1, self.choices
        return Channel(number, MASK, (Field("allowed"),), shape, kind=Kind.MASK, holds_bytes=True)

    def decode(self, commands: Floats) -> list[Any]:
        """One action for each row of commands."""
        if isinstance(self._space, Flat):
            return _decode(self._space, commands)
        parts = zip(
            self._leaves, np.hsplit(commands, np.cumsum(self._counts[:-1], dtype=int)), strict=True
        )
        columns = [_decode(leaf.space, part) for leaf, part in parts]
        return [assemble(self._space, iter(row)) for row in zip(*columns, strict=True)]

    def sample(self, rng: np.random.Generator, mask: Any) -> Any:
        """A random action that the mask allows."""
        draws, commands = self.allowed(mask) + rng.random(self.choices), []
        for field in self.fields:
            if field.whole:
                own, draws = np.split(draws, [int(field.high - field.low) + 1])
                commands.append(field.low + own.argmax())
            else:
                commands.append(np.clip(field.default + rng.normal(), field.low, field.high))
        return self.decode(np.array([commands], np.float32))[0]

    def allowed(self, mask: Any) -> NDArray[np.bool_]:
        """Each choice of each branch, from one array or from one for each branch."""
        try:
            flags = np.concatenate(_arrays(self._space, mask), axis=None) != 0
        except AttributeError, TypeError, ValueError:
            flags = np.zeros(0, bool)
        if flags.size != self.choices:
            raise GameError(
                f"an action mask is {reprlib.repr(mask)}, but should have one flag for each of "
                f"the {self.choices} choices of {self._space}"
            )
        return flags


def mask_of(env: gymnasium.Env[Any, Any] | None, observation: Any, info: Any) -> Any:
    """In any of the three usual places, or None."""
    for holder in (observation, info):
        if isinstance(holder, Mapping) and MASK in holder:
            return holder[MASK]
    mask = (
        env.get_wrapper_attr(METHOD) if env is not None and env.has_wrapper_attr(METHOD) else None
    )
    return mask() if callable(mask) else mask


def _arrays(space: Any, mask: Any) -> list[Any]:
    """A part that has no mask is all allowed."""
    if mask is None:
        return [np.ones(_choices(space))]
    if isinstance(mask, Mapping) and isinstance(space, Dict) and mask.keys() <= space.keys():
        return [each for key in space for each in _arrays(space[key], mask.get(key))]
    if not isinstance(mask, Sequence) or all(map(np.isscalar, mask)):
        return [np.asarray(mask, float)]
    parts = space.spaces if isinstance(space, Tuple) else [None] * len(mask)
    return [each for pair in zip(parts, mask, strict=True) for each in _arrays(*pair)]


def _choices(space: gymnasium.Space[Any]) -> int:
    whole = (each for _, each in leaves(space) if not np.issubdtype(each.dtype, np.floating))
    return sum(int((high.astype(float) - low + 1).sum()) for low, high in map(ends, whole))


def _decode(space: Flat, commands: Floats) -> list[Any]:
    actions = commands.astype(space.dtype).reshape(-1, *space.shape or ())
    if isinstance(space, Box):  # rounding an end to 32 bits may have moved it outwards
        actions = actions.clip(space.low, space.high)
    if isinstance(space, Discrete):
        return actions.tolist()
    return [actions[row, ...] for row in range(len(actions))]  # arrays, even of no dimension
