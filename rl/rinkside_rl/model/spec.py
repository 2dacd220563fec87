"""Describes a network as plain data. The network and the exports are both built from it."""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from rinkside_envs.spaces import Spaces

INPUTS = "inputs"  # the group of a task's flat list of observations
DAMPING = f"{INPUTS}.damping"  # the weight by which they are divided, beside their deviation
MEMORY = "memory"  # the group of the recurrent state before each step
MAX_DEVIATIONS = 10.0  # a normalised input is clipped to this
MAX_CELL_DEVIATIONS = 200.0  # one odd cell in the largest grid lies 128 from the mean
SMALLEST_DRAW = 1e-20  # for Gumbel noise; 0 would rule out what may be the only legal choice
NORM_EPSILON = 1e-5  # added to the variance in a layer normalisation
FIRST_SIDE, LAST_SIDE = 16, 4  # at most, after a grid's first convolution and after its last
FIRST_FILTERS, FILTERS = 16, 32
ENTITY_WIDTH = 64


class Convolution(NamedTuple):
    """A square one, over an input with `padding` cells of 0 on every side."""

    kernel: int
    stride: int
    padding: int
    before: tuple[int, ...]  # the input's rows, columns and layers
    filters: int

    @property
    def after(self) -> tuple[int, ...]:
        reach = 2 * self.padding - self.kernel
        return *((side + reach) // self.stride + 1 for side in self.before[:2]), self.filters


class Group(NamedTuple):
    """Observations that share an encoder."""

    name: str  # in a batch
    encoder: str  # a key of `encoders.ENCODERS`
    shape: tuple[int, ...]  # of a list of entities, that of one

    @property
    def prefix(self) -> str:
        """Of the encoder's weights, among whose names a dot has a meaning."""
        return INPUTS if self.name == INPUTS else f"{self.encoder}:{self.name.replace('.', ',')}"

    @property
    def convolutions(self) -> list[Convolution]:
        """A picture is first cut into patches. Then each layer halves both sides."""
        patch = math.ceil(max(self.shape[:2]) / FIRST_SIDE)
        padding = next(  # the least with which whole patches reach the last row and column
            cells
            for cells in range(patch)
            if all((side + 2 * cells) % patch <= cells for side in self.shape[:2])
        )
        first = (patch, patch, padding) if patch > 1 else (3, 1, 1)
        layers = [Convolution(*first, self.shape, FIRST_FILTERS)]
        while max(layers[-1].after[:2]) > LAST_SIDE:
            layers.append(Convolution(3, 2, 1, layers[-1].after, FILTERS))
        return layers

    @property
    def width(self) -> int:
        """Of the encoder's features."""
        if self.encoder == "entities":
            return 2 * ENTITY_WIDTH
        return math.prod(self.convolutions[-1].after if self.encoder == "grid" else self.shape)


@dataclass(frozen=True)
class ModelSpec:
    """The trunks read each group's features, and then the memory, which reads the features too.

    The outputs are each branch's logits, then the amounts' means, then the value.
    """

    groups: tuple[Group, ...]  # the flat list comes first, if there is one
    hidden: tuple[int, ...]
    branches: tuple[int, ...]  # the number of each one's choices
    amounts: int
    layer_norm: bool  # before each ReLU of a trunk, with no weights of its own
    own_critic: bool  # whether the value comes from a second trunk
    memory: int  # units of a GRU

    @classmethod
    def of(
        cls,
        spaces: Spaces,
        hidden: tuple[int, ...],
        layer_norm: bool,
        own_critic: bool,
        memory: int,
    ) -> Self:
        encoder = "normalized" if spaces.normalize else "identity"
        groups = (
            *[Group(INPUTS, encoder, (len(spaces.observations),))] * bool(spaces.observations),
            *(Group(grid.name, "grid", grid.layout.shape) for grid in spaces.grids),
            *(Group(each.name, "entities", (len(each.features),)) for each in spaces.entities),
        )
        branches = tuple(map(len, spaces.actions.values()))
        return cls(groups, hidden, branches, len(spaces.amounts), layer_norm, own_critic, memory)

    @property
    def inputs(self) -> int:
        """The length of the flat list."""
        return sum(group.width for group in self.groups if group.name == INPUTS)

    @property
    def features(self) -> int:
        return sum(group.width for group in self.groups)

    @property
    def logits(self) -> list[slice]:
        """Each branch's place among the outputs."""
        edges = itertools.accumulate(self.branches, initial=0)
        return [slice(*pair) for pair in itertools.pairwise(edges)]

    @property
    def means(self) -> slice:
        return slice(sum(self.branches), self.outputs - 1)

    @property
    def outputs(self) -> int:
        return sum(self.branches) + self.amounts + 1
