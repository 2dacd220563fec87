"""Translates between a Gymnasium environment's spaces and the floats that the link carries."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete

from rinkside_envs.game import Floats
from rinkside_proto.errors import UserError
from rinkside_proto.limits import MAX_FIELDS, MAX_WIDTH
from rinkside_proto.table import Field

Flat = Box | Discrete | MultiBinary | MultiDiscrete


class Observations:
    """Numbers are sent as they are, and each discrete value as one input per possibility."""

    def __init__(self, space: gymnasium.Space[Any]) -> None:
        space = _flat("observation", space)
        self.width = gymnasium.spaces.flatdim(space)
        if self.width > MAX_WIDTH:
            raise UserError(f"{space} makes {self.width:,} inputs, and the limit is {MAX_WIDTH:,}")
        self._columns = None  # of each discrete value's 0
        if isinstance(space, Discrete | MultiDiscrete):
            low, high = _ends(space)
            sizes = high - low + 1
            self._columns = sizes.cumsum() - sizes - low

    def encode(self, batch: Any) -> Floats:
        values = np.asarray(batch).reshape(len(batch), -1)
        if self._columns is None:
            return values.astype(np.float32, copy=False)
        inputs = np.zeros((len(values), self.width), np.float32)
        np.put_along_axis(inputs, values.astype(np.intp) + self._columns, 1, axis=1)
        return inputs


class Actions:
    """One command field for each number of an action."""

    def __init__(self, space: gymnasium.Space[Any]) -> None:
        self._space = space = _flat("action", space)
        count = math.prod(space.shape or ())
        if count > MAX_FIELDS:
            raise UserError(f"an action has {count:,} numbers, and the limit is {MAX_FIELDS:,}")
        whole = not np.issubdtype(space.dtype, np.floating)
        low, high = (end.astype(float).tolist() for end in _ends(space))
        if not np.isfinite([low, high]).all():
            raise UserError(
                f"the action space {space} is unbounded, but an action needs a lowest and a "
                "highest value"
            )
        self.fields = tuple(
            Field(f"action_{index}", low, high, whole, default=min(max(0, low), high))
            for index, (low, high) in enumerate(zip(low, high, strict=True))
        )

    def decode(self, commands: Floats) -> list[Any]:
        """One action for each row of commands."""
        space = self._space
        actions = commands.astype(space.dtype).reshape(-1, *space.shape or ())
        if isinstance(space, Box):  # rounding an end to 32 bits may have moved it outwards
            actions = actions.clip(space.low, space.high)
        if isinstance(space, Discrete):
            return actions.tolist()
        return [actions[row, ...] for row in range(len(actions))]  # arrays, even of no dimension


def _flat(kind: str, space: gymnasium.Space[Any]) -> Flat:
    if not isinstance(space, Flat):
        advice = "; gymnasium.wrappers.FlattenObservation makes it one" * (kind == "observation")
        raise UserError(
            f"the {kind} space is a {type(space).__name__}, but should be a Box, Discrete, "
            f"MultiDiscrete or MultiBinary{advice}"
        )
    return space


def _ends(space: Flat) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest value of each number in the space."""
    if isinstance(space, Box):
        return space.low.ravel(), space.high.ravel()
    if isinstance(space, MultiBinary):
        return np.zeros(space.shape).ravel(), np.ones(space.shape).ravel()
    low = np.ravel(space.start)
    return low, low + np.ravel(space.n if isinstance(space, Discrete) else space.nvec) - 1
