"""A trained policy, and its file. Needs neither Ray nor torch."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from rinkside_envs.game import Game, Spaces
from rinkside_proto.errors import UserError
from rinkside_rl import tensorfile
from rinkside_rl.tensorfile import Tensors

MAX_DEVIATIONS = 10.0  # a normalised input is clipped to this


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
class About:
    game: str
    rules_version: int
    spaces: Spaces
    hidden: tuple[int, ...]
    steps: int = 0
    settings: dict[str, Any] = field(default_factory=dict)  # for the record; never acted on
    grade: Grade | None = None
    stochastic: bool = False  # whether it samples its actions, or takes the likeliest
    experience: Experience | None = None


@dataclass(frozen=True, eq=False)
class Policy:
    about: About
    weights: Tensors

    def changed(self, **about: Any) -> Policy:
        return Policy(replace(self.about, **about), self.weights)


_ABOUT = TypeAdapter(About)


def write_policy(
    path: Path, policy: Policy, tensors: Tensors | None = None, **headers: bytes
) -> None:
    """Further tensors and headers make a checkpoint, which therefore opens as a policy too."""
    tensors = tensorfile.nest("policy", policy.weights) | (tensors or {})
    tensorfile.write(path, tensors, policy=_ABOUT.dump_json(policy.about), **headers)


def read_policy(path: Path) -> Policy:
    return policy_in(*tensorfile.read(path), path)


def policy_in(tensors: Tensors, metadata: dict[str, str], path: Path) -> Policy:
    about = tensorfile.header(_ABOUT, metadata, "policy", path)
    return Policy(about, tensorfile.under("policy", tensors))


def check_fit(policy: Policy, game: Game, path: Path) -> None:
    """Refuse a policy whose inputs or actions would mean something else in this game."""
    about, info = policy.about, game.info
    if (about.game, about.rules_version) != (info.name, info.rules_version):
        raise UserError(
            f"{path} was trained on {about.game} with rules version {about.rules_version}, "
            f"but this is {info.name} with rules version {info.rules_version}"
        )
    if about.spaces != game.spaces:
        raise UserError(
            f"{path} was trained with other observations or actions ({_describe(about.spaces)}) "
            f"than {info.name} has now ({_describe(game.spaces)})"
        )


def _describe(spaces: Spaces) -> str:
    actions = ", ".join((*spaces.actions, *spaces.amounts))
    return f"version {spaces.version}: {len(spaces.observations)} inputs; {actions}"
