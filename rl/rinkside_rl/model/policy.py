"""A trained policy: its weights, and what is known about it. Needs neither Ray nor torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from rinkside_envs.game import Game, Spaces
from rinkside_envs.spaces import NO_SPACES
from rinkside_proto.errors import UserError
from rinkside_rl.config.settings import Settings
from rinkside_rl.model.calibration import Calibration
from rinkside_rl.model.limits import Limits
from rinkside_rl.model.sliders import Slider, input_names, sliders_of
from rinkside_rl.model.spec import ModelSpec

Tensors = dict[str, NDArray[Any]]
SHARED = ("stochastic", "steps", "sliders", "calibration")  # by all the roles that are trained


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
    """A policy with `roles` has no network of its own. Each role's weights bear its name."""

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
    roles: dict[str, Metadata] = field(default_factory=dict)
    scripts: dict[str, str] = field(default_factory=dict)  # the bots that play roles in its place
    frozen: bool = False  # of a role that is played, but not trained
    tick_rate: float = 0  # as in the handshake; 0 in an older file, like the next
    decision_ticks: int = 0
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)  # as in a `Game`
    sliders: dict[str, Slider] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    calibration: Calibration | None = None

    @property
    def seen(self) -> Spaces:
        """The spaces of its network, whose flat list ends with the sliders and its last choice."""
        own = (*input_names(self.sliders), *self.limits.input_names(self.spaces))
        return replace(self.spaces, observations=(*self.spaces.observations, *own))

    @property
    def state_width(self) -> int:
        """What a player carries through a match: the network's memory, then the limits' state."""
        return self.memory + self.limits.state_width(self.spaces)

    @property
    def spec(self) -> ModelSpec:
        return ModelSpec.of(self.seen, self.hidden, self.layer_norm, self.own_critic, self.memory)


@dataclass(frozen=True, eq=False)
class Policy:
    metadata: Metadata
    weights: Tensors

    @property
    def spec(self) -> ModelSpec:
        return self.metadata.spec

    @property
    def by_role(self) -> dict[str, Policy]:
        """Each role's policy. Without roles there is one, under the empty name."""
        whole, roles = self.metadata, {}
        for role, own in whole.roles.items():
            shared = ("calibration",) if own.frozen else SHARED  # which measures them all
            own = replace(own, **{name: getattr(whole, name) for name in shared})
            roles[role] = Policy(own, under(role, self.weights))
        return roles or {"": self}

    @property
    def trained(self) -> dict[str, Policy]:
        return {role: own for role, own in self.by_role.items() if not own.metadata.frozen}

    @property
    def fixed(self) -> dict[str, Policy | str]:
        """The player of each role that is not trained."""
        frozen = {role: own for role, own in self.by_role.items() if own.metadata.frozen}
        return {**frozen, **self.metadata.scripts}

    def with_roles(self, roles: Mapping[str, Policy]) -> Policy:
        """With these in the place of its own."""
        if "" in roles:
            return roles[""]
        weights = {k: v for role, own in roles.items() for k, v in nest(role, own.weights).items()}
        own = {role: each.metadata for role, each in roles.items()}
        return Policy(replace(self.metadata, spaces=NO_SPACES, roles=own), weights)

    def changed(self, **metadata: Any) -> Policy:
        return Policy(replace(self.metadata, **metadata), self.weights)


def design_of(settings: Settings, game: Game) -> dict[str, Any]:
    """What the settings put into the `Metadata` of a policy that is trained."""
    return {"sliders": sliders_of(settings), "limits": Limits.of(settings, game)}


def nest[Value](prefix: str, values: dict[str, Value]) -> dict[str, Value]:
    return {f"{prefix}/{name}": value for name, value in values.items()} if prefix else values


def under(prefix: str, tensors: Tensors) -> Tensors:
    start = prefix and f"{prefix}/"
    return {key.removeprefix(start): t for key, t in tensors.items() if key.startswith(start)}


def check_fit(policy: Policy, game: Game, path: Path) -> None:
    """Refuse a policy whose inputs or actions would mean something else in this game."""
    metadata, info = policy.metadata, game.info
    if (metadata.game, metadata.rules_version) != (info.name, info.rules_version):
        raise UserError(
            f"{path} was trained on {metadata.game} with rules version {metadata.rules_version}, "
            f"but this is {info.name} with rules version {info.rules_version}"
        )
    if (roles := {*metadata.roles, *metadata.scripts}) != game.roles.keys():
        raise UserError(
            f"{path} was trained with the roles {sorted(roles)}, but {info.name} now has "
            f"{sorted(game.roles)}; `rinkside train --from` carries over what still fits"
        )
    for role, own in policy.by_role.items():
        if (was := own.metadata.spaces) != (now := game.by_role[role].spaces):
            raise UserError(
                f"{path} was trained with other observations or actions ({_describe(was)}) than "
                f"{role or info.name} has now ({_describe(now)}); "
                "`rinkside train --from` carries over what still fits"
            )


def _describe(spaces: Spaces) -> str:
    actions = ", ".join((*spaces.actions, *spaces.amounts))
    seen = (f"{len(spaces.observations)} inputs", *(part.name for part in spaces.parts))
    return f"version {spaces.version}: {', '.join(seen)}; {actions}"
