"""What a policy sees and does, and how large that may be."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rinkside_proto.errors import UserError

MASK = "action_mask"
RESERVED = (MASK, "inputs", "observations", "actions", "memory", "next_memory")
MAX_GROUPS = 8  # grids and lists of entities, together
MAX_SIDE, MAX_LAYERS, MAX_GRID_VALUES = 128, 64, 128 * 128 * 4
MAX_ENTITIES, MAX_FEATURES = 256, 64

Groups = dict[str, NDArray[Any]]
"""Observations by the name of their group."""


class Layout(NamedTuple):
    """Of one player's array."""

    shape: tuple[int, ...]
    dtype: type


@dataclass(frozen=True)
class Grid:
    """An array of [row, column, layer]: tiles or pixels."""

    name: str
    height: int
    width: int
    layers: tuple[str, ...]
    holds_bytes: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        shape = self.layout.shape
        if not (
            min(shape) > 0
            and max(shape[:2]) <= MAX_SIDE
            and shape[2] <= MAX_LAYERS
            and math.prod(shape) <= MAX_GRID_VALUES
        ):
            raise UserError(
                f"the grid {self.name!r} is {' × '.join(map(str, shape))}, but a grid has 1 to "
                f"{MAX_SIDE} cells a side, 1 to {MAX_LAYERS} layers and at most "
                f"{MAX_GRID_VALUES:,} values; scale it down"
            )

    @property
    def layout(self) -> Layout:
        shape = self.height, self.width, len(self.layers)
        return Layout(shape, np.uint8 if self.holds_bytes else np.float32)


@dataclass(frozen=True)
class Entities:
    """Up to `most` things in any order: [entity, 1 + feature]. An absent one starts with 0."""

    name: str
    most: int = field(compare=False)  # a policy takes any number
    features: tuple[str, ...]

    def __post_init__(self) -> None:
        if not (0 < self.most <= MAX_ENTITIES and 0 < len(self.features) <= MAX_FEATURES):
            raise UserError(
                f"the list {self.name!r} has {self.most:,} entities of {len(self.features):,} "
                f"numbers, but a list has 1 to {MAX_ENTITIES} entities of 1 to {MAX_FEATURES}"
            )

    @property
    def layout(self) -> Layout:
        return Layout((self.most, 1 + len(self.features)), np.float32)


@dataclass(frozen=True)
class Spaces:
    """The inputs and outputs of a task. A policy fits the task whose spaces equal its own."""

    version: int  # raised when an input or an action changes its meaning
    observations: tuple[str, ...]  # one name per input of the flat list
    actions: dict[str, tuple[str, ...]]  # each branch's name and choices
    amounts: tuple[str, ...] = ()  # the names of the continuous actions
    # Whether the inputs come in any scale. A policy keeps the answer that it was trained with.
    normalize: bool = field(default=True, compare=False)
    grids: tuple[Grid, ...] = ()
    entities: tuple[Entities, ...] = ()
    masked: bool = field(default=False, compare=False)  # any policy can keep to a mask
    unbounded: tuple[str, ...] = ()  # the amounts that are not kept from -1 to 1

    def __post_init__(self) -> None:
        names = [part.name for part in self.parts]
        if len(names) > MAX_GROUPS:
            raise UserError(
                f"there are {len(names)} grids and lists of entities, and the limit is {MAX_GROUPS}"
            )
        for name in names:
            if name in RESERVED or names.count(name) > 1:
                raise UserError(f"the name {name!r} is taken; give this grid or list another")

    @property
    def parts(self) -> tuple[Grid | Entities, ...]:
        return *self.grids, *self.entities

    @property
    def groups(self) -> dict[str, Layout]:
        """All that a player sees beside the flat list. The mask runs through every branch."""
        choices = sum(map(len, self.actions.values()))
        mask = {MASK: Layout((choices,), np.bool_)} if self.masked and choices else {}
        return {part.name: part.layout for part in self.parts} | mask

    @property
    def size(self) -> int:
        """The numbers that a player sees."""
        return len(self.observations) + sum(math.prod(part.layout.shape) for part in self.parts)

    @property
    def action_width(self) -> int:
        return len(self.actions) + len(self.amounts)

    @property
    def amount_limits(self) -> NDArray[np.float32]:
        """How far from 0 each amount may lie."""
        return np.array([np.inf if name in self.unbounded else 1 for name in self.amounts], "f")

    def allocate(self, *shape: int) -> Groups:
        """Arrays for the `groups` of so many players."""
        return {name: np.zeros((*shape, *own), dtype) for name, (own, dtype) in self.groups.items()}

    def flattened(self) -> Spaces:
        """With the numbers of each grid and list at the end of the flat list."""
        names = (f"{p.name}_{n}" for p in self.parts for n in range(math.prod(p.layout.shape)))
        return replace(self, observations=(*self.observations, *names), grids=(), entities=())


NO_SPACES = Spaces(0, (), {})  # of a game or a policy whose roles each have their own
