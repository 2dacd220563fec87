"""Walks a Gymnasium space, however it is nested."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

MAX_STEM = 56  # characters, which leaves room in the link's names for a number

Flat = Box | Discrete | MultiBinary | MultiDiscrete
Path = tuple[Any, ...]


class Leaf(NamedTuple):
    path: Path  # the keys and indices that lead to it
    space: Any

    def name(self, root: str) -> str:
        """`root` stands for a space that has no keys."""
        keys = self.path if self.path and isinstance(self.path[0], str) else (root, *self.path)
        return re.sub(r"\W", "_", "_".join(map(str, keys)))[-MAX_STEM:] or "_"

    def names(self, root: str, count: int) -> list[str]:
        """One for each of its numbers."""
        if count == 1 and self.path:
            return [self.name(root)]
        return [f"{self.name(root)}_{index}" for index in range(count)]

    def pick(self, value: Any) -> Any:
        for key in self.path:
            value = value[key]
        return value


def leaves(space: gymnasium.Space[Any], path: Path = ()) -> Iterator[Leaf]:
    if isinstance(space, Dict | Tuple):
        parts = space.spaces
        for key, part in parts.items() if isinstance(parts, Mapping) else enumerate(parts):
            yield from leaves(part, (*path, key))
    else:
        yield Leaf(path, space)


def assemble(space: gymnasium.Space[Any], values: Iterator[Any]) -> Any:
    """A member of the space, from the value of each leaf in turn."""
    if isinstance(space, Dict):
        return {key: assemble(part, values) for key, part in space.spaces.items()}
    if isinstance(space, Tuple):
        return tuple(assemble(part, values) for part in space.spaces)
    return next(values)


def ends(space: Flat) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest value of each number in the space."""
    if isinstance(space, Box):
        return space.low.ravel(), space.high.ravel()
    if isinstance(space, MultiBinary):
        return np.zeros(space.shape).ravel(), np.ones(space.shape).ravel()
    low = np.ravel(space.start)
    return low, low + np.ravel(space.n if isinstance(space, Discrete) else space.nvec) - 1
