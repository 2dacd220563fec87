"""The names of what a policy sees, does and earns. docs/polypuck.md explains each."""

from dataclasses import replace
from enum import IntEnum

from rinkside_envs.game import Spaces
from rinkside_envs.polypuck.rules import ROWS, Ability


class Anchor(IntEnum):
    """The point that an action's offset starts from."""

    SELF = 0
    PUCK = 1
    CROSSING = 2
    HOME = 3


OFFSETS = {
    "none": (0, 0),
    "forward": (1, 0),
    "forward_up": (1, 1),
    "up": (0, 1),
    "back_up": (-1, 1),
    "back": (-1, 0),
    "back_down": (-1, -1),
    "down": (0, -1),
    "forward_down": (1, -1),
}


def _group(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(f"{prefix}.{name}" for name in names.split())


def _paddle(side: str) -> tuple[str, ...]:
    return (
        *_group(side, "x y goals mood dash_wait fireball_wait"),
        *_group(f"{side}.crossing", "y time gap near_gap slack"),
        *_group(f"{side}.fireball", "flying x y"),
    )


def _side(side: str) -> tuple[str, ...]:
    return (
        *_paddle(side),
        *(f"{side}.wall.row_{row}" for row in range(ROWS)),
        *_group(f"{side}.wall", "mean at_impact at_shooter weakest weakest_y weakest_gap"),
    )


SPACES = Spaces(
    version=1,
    observations=(
        *_group("puck", "x y vx vy speed dx dy near_dx near_dy incoming behind"),
        *_group("paddle_line", "time gap near_gap"),
        *_group("ready", "dash fireball"),
        *_group("match", "lead time floor delay"),
        *_side("own"),
        *_side("rival"),
    ),
    actions={
        "anchor": tuple(anchor.name.lower() for anchor in Anchor),
        "offset": tuple(OFFSETS),
        "ability": tuple(ability.name.lower() for ability in Ability),
    },
    normalize=False,
)

DOUBLES_SPACES = replace(
    SPACES,
    observations=(
        *SPACES.observations,
        *_group("team", "home_y lead"),
        *_paddle("mate"),
        *_paddle("other_rival"),
    ),
)

REWARDS = {
    "puck_side": 0.02,
    "block_damage": 0.05,
    "block_loss": -0.05,
    "goal": 0.5,
    "win": 0.0,
    "touch": 0.0,
    "dash": 0.0,
    "fireball": 0.0,
}
