"""Translates between a Gymnasium environment's spaces and the floats that the link carries."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete, MultiBinary, MultiDiscrete
from numpy.typing import NDArray

from rinkside_envs.game import Floats
from rinkside_envs.launcher import WARNING
from rinkside_proto.errors import GameError, UserError
from rinkside_proto.limits import MAX_FIELDS, MAX_WIDTH
from rinkside_proto.table import FLOAT_MAX, Field

Flat = Box | Discrete | MultiBinary | MultiDiscrete


class Observations:
    """Numbers are sent as they are, and each discrete value as one input per possibility."""

    def __init__(self, space: gymnasium.Space[Any]) -> None:
        space = _flat("observation", space)
        self.width = gymnasium.spaces.flatdim(space)
        if self.width > MAX_WIDTH:
            raise UserError(f"{space} makes {self.width:,} inputs, and the limit is {MAX_WIDTH:,}")
        self._space = space
        self._low, self._high = _ends(space)
        self._warned = False
        self._columns = None  # of each discrete value's 0
        if isinstance(space, Discrete | MultiDiscrete):
            sizes = self._high - self._low + 1
            self._columns = sizes.cumsum() - sizes - self._low

    def encode(self, batch: Any) -> Floats:
        try:
            values = np.asarray(batch).reshape(len(batch), len(self._low))
            outside = (values < self._low) | (values > self._high)
        except (ValueError, TypeError) as error:
            raise GameError(
                f"an observation is {reprlib.repr(batch[0])}, which does not fit its space "
                f"{self._space}"
            ) from error
        if self._columns is None:
            if not self._warned and outside.any():
                self._warned = True
                print(
                    f"{WARNING}{self._describe(values, outside)}; it is used as it is", flush=True
                )
            # The link carries no infinity, which is how a ray that hits nothing is often given.
            return values.astype(np.float32).clip(-FLOAT_MAX, FLOAT_MAX)
        if (outside := outside | (values % 1 != 0)).any():
            raise GameError(self._describe(values, outside))
        inputs = np.zeros((len(values), self.width), np.float32)
        np.put_along_axis(inputs, values.astype(np.intp) + self._columns, 1, axis=1)
        return inputs

    def _describe(self, values: NDArray[Any], outside: NDArray[np.bool_]) -> str:
        row, index = np.argwhere(outside)[0]
        return (
            f"observation {index} is {values[row, index]:g}, but its {type(self._space).__name__} "
            f"space declares the range {self._low[index]:g} to {self._high[index]:g}"
        )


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


def as_rewards(rewards: Sequence[Any]) -> list[float]:
    """Each may be any kind of number, or an array of one."""
    return [reward if isinstance(reward, float) else _as_number(reward) for reward in rewards]


def _as_number(reward: Any) -> float:
    try:
        return float(np.asarray(reward).item())
    except (ValueError, TypeError) as error:
        raise GameError(f"a reward is {reprlib.repr(reward)}, but should be one number") from error
