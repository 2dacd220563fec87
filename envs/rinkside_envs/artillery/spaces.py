"""The names of what a policy sees, does and earns. docs/artillery.md explains each."""

from enum import IntEnum

from rinkside_envs.game import Spaces


class Phase(IntEnum):
    """What a policy is doing. Each phase has its own inputs and its own two controls."""

    MOVE = 0
    FIRE = 1


# The cells round a moving character but not in it, as (columns towards its rival, rows up).
PATCH = tuple((x, y) for x in range(-2, 3) for y in range(-2, 5) if x or y not in (0, 1))
RAY_ANGLES = (0, 15, 30, 45, 60, 75)  # degrees


def _group(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(f"{prefix}.{name}" for name in names.split())


SHARED_INPUTS = ("firing", "delay", *_group("rival", "dx dy"))
MOVE_INPUTS = (
    *_group("body", "airborne vy can_jump jump_held cell_x cell_y"),
    *_group("route", "walk drop jump double_jump side distance from_dx dx near_dx dy near_dy"),
    *(f"ground.{column:+}.{row:+}" for column, row in PATCH),
)
FIRE_INPUTS = (
    *_group("bazooka", "aim load loading clearance time_left"),
    *_group("shot_now", "over near_over dy force self_force"),
    *_group("shot_next", "over near_over dy force self_force"),
    *(f"{side}.clearance.{angle}" for side in ("own", "rival") for angle in RAY_ANGLES),
)

SPACES = Spaces(
    version=1,
    observations=(*SHARED_INPUTS, *MOVE_INPUTS, *FIRE_INPUTS),
    actions={
        "walk": ("back", "still", "forward"),
        "jump": ("released", "pressed"),
        "aim": ("down", "still", "up"),
        "fire": ("released", "pressed"),
    },
    normalize=False,
)

REWARDS = {
    "progress": 0.03,
    "jump": -0.05,
    "damage": 0.03,
    "near_miss": 0.1,
    "self_damage": -0.03,
    "shot": 0.05,  # any more pays for drawing a match out with weak shots
    "damage_taken": 0.0,
    "win": 1.0,
}
