"""Describes a network as plain data. The network and the exports are both built from it."""

import itertools
from dataclasses import dataclass
from typing import NamedTuple, Self

from rinkside_envs.game import Spaces

INPUTS = "inputs"  # the group of a task's flat list of observations
MAX_DEVIATIONS = 10.0  # a normalised input is clipped to this
NORM_EPSILON = 1e-5  # added to the variance in a layer normalisation


class Group(NamedTuple):
    """Observations that share an encoder."""

    name: str  # in a batch, and as the prefix of the encoder's weights
    encoder: str  # a key of `encoders.ENCODERS`
    shape: tuple[int, ...]


@dataclass(frozen=True)
class ModelSpec:
    """The outputs are each branch's logits, then the amounts' means, then the value."""

    groups: tuple[Group, ...]
    hidden: tuple[int, ...]
    branches: tuple[int, ...]  # the number of each one's choices
    amounts: int
    layer_norm: bool  # before each ReLU, with no weights of its own
    own_critic: bool  # whether the value comes from a second trunk

    @classmethod
    def of(
        cls, spaces: Spaces, hidden: tuple[int, ...], layer_norm: bool, own_critic: bool
    ) -> Self:
        encoder = "normalized" if spaces.normalize else "identity"
        groups = (Group(INPUTS, encoder, (len(spaces.observations),)),)
        branches = tuple(map(len, spaces.actions.values()))
        return cls(groups, hidden, branches, len(spaces.amounts), layer_norm, own_critic)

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
