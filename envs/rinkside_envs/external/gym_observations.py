"""Puts a Gymnasium environment's observations into channels. The space decides which kind."""

import reprlib
import sys
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.spaces import Box, Discrete, MultiDiscrete
from gymnasium.vector.utils import iterate
from numpy.typing import NDArray

from rinkside_envs.external.gym_spaces import Flat, Leaf, ends, leaves
from rinkside_envs.game import Floats
from rinkside_envs.launcher import WARNING
from rinkside_envs.spaces import MASK, RESERVED, Entities, Grid
from rinkside_proto.errors import GameError, UserError
from rinkside_proto.limits import MAX_FIELDS, MAX_WIDTH
from rinkside_proto.table import FLOAT_MAX, Channel, Field, Kind

ROOT = "observation"
FIRST_ID = 11  # of the grids and entities
TAKEN = (*RESERVED, "match", "seats", "rewards")
SEQUENCE_LENGTH = 128  # at most; a `Sequence` states no limit of its own
MAX_NAMED = 16  # inputs of a leaf, where all together are too many for one channel's fields
# A table of a few floats, such as a stack of vectors, has a meaning of its own in each column.
MIN_SIDE, MIN_FLOAT_SIDE = 5, 16


class Observations:
    def __init__(self, space: gymnasium.Space[Any], flatten: bool = False) -> None:
        self._space = space
        self.left_out: list[Leaf] = []
        self._parts: dict[Channel, _Vector | _Grid | _Entities] = {}
        flat = []
        for leaf in leaves(space):
            name, number = leaf.name(ROOT), FIRST_ID + len(self._parts)
            name += "_" * (name in TAKEN)
            if leaf.path[:1] == (MASK,):
                continue
            if _is_grid(leaf.space) and not flatten:
                grid = _Grid(leaf)
                self._parts[grid.channel(number, name)] = grid
            elif isinstance(leaf.space, Flat):
                flat.append(leaf)
            elif _is_list(leaf.space):
                entities = _Entities(leaf)
                self._parts[entities.channel(number, name)] = entities
            else:
                self.left_out.append(leaf)
        if sum(spaces.flatdim(leaf.space) for leaf in flat) > MAX_FIELDS and flat[0].path:
            for leaf in [leaf for leaf in flat if spaces.flatdim(leaf.space) > MAX_NAMED]:
                vector = _Vector([leaf], ROOT)
                self._parts[vector.array_channel(FIRST_ID + len(self._parts))] = vector
            flat = [leaf for leaf in flat if spaces.flatdim(leaf.space) <= MAX_NAMED]
        if flat:
            vector = _Vector(flat, ROOT)
            self._parts = {vector.channel(): vector, **self._parts}
        if not self._parts:
            raise UserError(f"the observation space {space} holds no numbers to learn from")
        self.channels = tuple(self._parts)

    def tell_what_is_left_out(self) -> None:
        if parts := [f"{x.name(ROOT)} ({type(x.space).__name__})" for x in self.left_out]:
            print(f"Left out, as a bot cannot learn from it: {', '.join(parts)}", file=sys.stderr)

    def encode(self, batch: Sequence[Any]) -> list[NDArray[Any]]:
        """For each channel, the values of each observation."""
        try:
            return [part.encode(batch) for part in self._parts.values()]
        except (LookupError, TypeError, ValueError) as error:
            raise GameError(
                f"an observation is {reprlib.repr(batch[0])}, which does not fit its space "
                f"{self._space}"
            ) from error


class _Numbers:
    """One leaf. Numbers are sent as they are, and a discrete value as one input per possibility."""

    def __init__(self, leaf: Leaf, root: str) -> None:
        self._leaf, space = leaf, leaf.space
        self._name = leaf.name(root)
        self._low, self._high = ends(space)
        self._warned = False
        self._columns = None  # of each discrete value's 0
        self.width = spaces.flatdim(space)
        if isinstance(space, Discrete | MultiDiscrete):
            sizes = self._high - self._low + 1
            self._columns = sizes.cumsum() - sizes - self._low

    def encode(self, batch: Sequence[Any]) -> Floats:
        values = _stack(self._leaf, batch).reshape(len(batch), len(self._low))
        outside = (values < self._low) | (values > self._high)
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
        (row, index), kind = np.argwhere(outside)[0], type(self._leaf.space).__name__
        return (
            f"{self._name} {index} is {values[row, index]:g}, but its {kind} "
            f"space declares the range {self._low[index]:g} to {self._high[index]:g}"
        )


class _Vector:
    """Several leaves, end to end."""

    def __init__(self, flat: list[Leaf], root: str) -> None:
        self._leaves, self._root = flat, root
        self.width = sum(spaces.flatdim(leaf.space) for leaf in flat)
        if self.width > MAX_WIDTH:
            raise UserError(
                f"the space makes {self.width:,} inputs, and the limit is {MAX_WIDTH:,}"
            )
        self._parts = [_Numbers(leaf, root) for leaf in flat]

    def names(self) -> list[str]:
        pairs = zip(self._leaves, self._parts, strict=True)
        return [name for leaf, part in pairs for name in leaf.names(self._root, part.width)]

    def channel(self) -> Channel:
        if not self._leaves[0].path:
            return Channel(8, "observations", (Field(ROOT),), (1, self.width))
        return Channel(8, "observations", tuple(map(Field, self.names())), (1,))

    def array_channel(self, number: int) -> Channel:
        """For one leaf, whose inputs get the same names without a field for each."""
        name = self._leaves[0].name(ROOT)
        return Channel(number, f"{name} inputs", (Field(name),), (1, self.width), kind=Kind.VECTOR)

    def encode(self, batch: Sequence[Any]) -> Floats:
        parts = [part.encode(batch) for part in self._parts]
        return np.concatenate(parts, axis=1) if parts[1:] else parts[0]


class _Grid:
    """The layers come last, unless the first dimension is shorter than both others."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf, shape = leaf, leaf.space.shape
        self._layers_first = len(shape) == 3 and shape[0] < min(shape[1:])
        self._shape = (*shape[1:], shape[0]) if self._layers_first else (*shape, 1)[:3]
        self._holds_bytes = leaf.space.dtype == np.uint8 or isinstance(
            leaf.space, spaces.MultiBinary
        )

    def channel(self, number: int, name: str) -> Channel:
        height, width, layers = self._shape
        stem = "plane" if self._layers_first else "layer"  # so that no policy confuses the two
        grid = Grid(name, height, width, tuple(f"{stem}_{layer}" for layer in range(layers)))
        fields, shape = tuple(map(Field, grid.layers)), (1, height, width)
        return Channel(number, name, fields, shape, kind=Kind.GRID, holds_bytes=self._holds_bytes)

    def encode(self, batch: Sequence[Any]) -> NDArray[Any]:
        values = _stack(self._leaf, batch)
        if values.shape[1:] != self._leaf.space.shape:
            raise ValueError(values.shape)
        if not self._holds_bytes:
            values = values.astype(np.float32).clip(-FLOAT_MAX, FLOAT_MAX)
        elif values.dtype != np.uint8 and (wrong := values != values.clip(0, 255) // 1).any():
            raise GameError(
                f"{self._leaf.name(ROOT)} holds {values[wrong][0]:g}, but its space declares the "
                "range 0 to 255, in whole numbers"
            )
        return np.moveaxis(values, 1, -1) if self._layers_first else values


class _Entities:
    """A `Sequence`, each of whose members is flattened to a row."""

    def __init__(self, leaf: Leaf) -> None:
        self._leaf = leaf
        self._row = _Vector(list(leaves(leaf.space.feature_space)), "feature")

    def channel(self, number: int, name: str) -> Channel:
        entities = Entities(name, SEQUENCE_LENGTH, tuple(self._row.names()))
        fields = tuple(map(Field, ("is present", *entities.features)))
        return Channel(number, name, fields, (1, SEQUENCE_LENGTH), kind=Kind.ENTITIES)

    def encode(self, batch: Sequence[Any]) -> Floats:
        space, lists = self._leaf.space, [self._leaf.pick(each) for each in batch]
        if space.stack:
            lists = [list(iterate(space.stacked_feature_space, each)) for each in lists]
        lengths = np.array([len(each) for each in lists])
        if lengths.max() > SEQUENCE_LENGTH:
            raise GameError(
                f"{self._leaf.name(ROOT)} has {lengths.max():,} members, and the limit is "
                f"{SEQUENCE_LENGTH}; give only the nearest"
            )
        rows = np.zeros((len(batch), SEQUENCE_LENGTH, 1 + self._row.width), np.float32)
        rows[..., 0] = present = np.arange(SEQUENCE_LENGTH) < lengths[:, None]
        rows[present, 1:] = self._row.encode([member for each in lists for member in each])
        return rows


def _stack(leaf: Leaf, batch: Sequence[Any]) -> NDArray[Any]:
    return np.asarray([leaf.pick(each) for each in batch] if leaf.path else batch)


def _is_grid(space: gymnasium.Space[Any]) -> bool:
    if not isinstance(space, Box | spaces.MultiBinary) or len(space.shape) not in (2, 3):
        return False
    table = len(space.shape) == 2 and np.issubdtype(space.dtype, np.floating)
    return sorted(space.shape)[-2] >= (MIN_FLOAT_SIDE if table else MIN_SIDE)


def _is_list(space: gymnasium.Space[Any]) -> bool:
    return isinstance(space, spaces.Sequence) and all(
        isinstance(leaf.space, Flat) for leaf in leaves(space.feature_space)
    )
