"""A trained policy: its weights, and what is known about it. Needs neither Ray nor torch."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from rinkside_envs.game import Game, Spaces
from rinkside_proto.errors import UserError
from rinkside_rl.model.spec import ModelSpec

Tensors = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Grade:
    """How a policy did on the run's exam."""

    exam: str  # what was played; only grades of the same exam compare
    score: float


@dataclass(frozen=True)
class Experience:
    """The latest training matches, against which an evaluation is compared."""

    opponent: str  # empty if there were several, or if a curriculum's stage set other terms
    matches: int
    mean_return: float
    deviation: float
    longest: int  # steps, of any match that ended in training


@dataclass(frozen=True)
class Metadata:
    game: str
    rules_version: int
    spaces: Spaces
    hidden: tuple[int, ...]
    steps: int = 0
    settings: dict[str, Any] = field(default_factory=dict)  # for the record; never acted on
    grade: Grade | None = None
    stochastic: bool = False  # whether it samples its actions, or takes the likeliest
    experience: Experience | None = None
    layer_norm: bool = False  # as in a `ModelSpec`; a file of format 1 has neither
    own_critic: bool = False
    memory: int = 0

    @property
    def spec(self) -> ModelSpec:
        return ModelSpec.of(self.spaces, self.hidden, self.layer_norm, self.own_critic, self.memory)


@dataclass(frozen=True, eq=False)
class Policy:
    metadata: Metadata
    weights: Tensors

    @property
    def spec(self) -> ModelSpec:
        return self.metadata.spec

    def changed(self, **metadata: Any) -> Policy:
        return Policy(replace(self.metadata, **metadata), self.weights)


def check_fit(policy: Policy, game: Game, path: Path) -> None:
    """Refuse a policy whose inputs or actions would mean something else in this game."""
    metadata, info = policy.metadata, game.info
    if (metadata.game, metadata.rules_version) != (info.name, info.rules_version):
        raise UserError(
            f"{path} was trained on {metadata.game} with rules version {metadata.rules_version}, "
            f"but this is {info.name} with rules version {info.rules_version}"
        )
    if metadata.spaces != game.spaces:
        raise UserError(
            f"{path} was trained with other observations or actions ({_describe(metadata.spaces)}) "
            f"than {info.name} has now ({_describe(game.spaces)}); "
            "`rinkside train --from` carries over what still fits"
        )


def _describe(spaces: Spaces) -> str:
    actions = ", ".join((*spaces.actions, *spaces.amounts))
    seen = (f"{len(spaces.observations)} inputs", *(part.name for part in spaces.parts))
    return f"version {spaces.version}: {', '.join(seen)}; {actions}"
