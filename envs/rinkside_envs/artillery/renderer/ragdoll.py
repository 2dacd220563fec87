"""A jointed body that hangs from a tumbling torso. It is only a picture: the rules move a box."""

import math

import numpy as np
from numpy.typing import NDArray
from pygame import Vector2

from rinkside_envs.artillery.rules import COLUMNS, GRAVITY, ROWS

Pose = dict[str, Vector2]
"""Where each joint is on the map."""

UPRIGHT = {  # in cells from the point between the feet, facing right
    "hip": (0.0, 0.62),
    "chest": (0.0, 1.05),
    "head": (0.03, 1.32),
    "far_elbow": (-0.12, 0.8),
    "far_hand": (0.12, 0.72),
    "near_elbow": (0.16, 0.82),
    "near_hand": (0.36, 1.0),
    "far_knee": (-0.06, 0.32),
    "far_foot": (-0.18, 0.03),
    "near_knee": (0.15, 0.33),
    "near_foot": (0.16, 0.03),
}
BONES = (  # from the torso outwards
    ("chest", "head"),
    ("chest", "far_elbow"),
    ("far_elbow", "far_hand"),
    ("hip", "far_knee"),
    ("far_knee", "far_foot"),
    ("chest", "near_elbow"),
    ("near_elbow", "near_hand"),
    ("hip", "near_knee"),
    ("near_knee", "near_foot"),
)
TORSO_HEIGHT = 0.25  # cells from the bottom of the box to the middle of a limp torso
DRAG = 0.9  # the share of a joint's speed that is left after a tick
MAX_TICKS = 12  # simulated for one picture


def upright(feet: Vector2, side: float, stride: float = 0.0) -> Pose:
    """`stride` swings the legs, from -1 to 1."""
    pose = {name: feet + Vector2(side * x, y) for name, (x, y) in UPRIGHT.items()}
    for joint, swing in (("knee", 0.14), ("foot", 0.3)):
        pose[f"far_{joint}"].x += side * swing * stride
        pose[f"near_{joint}"].x -= side * swing * stride
    return pose


class Ragdoll:
    """Verlet points: each joint keeps its momentum, falls, and is pulled back to its bone."""

    def __init__(self, pose: Pose) -> None:
        self.pose = {name: point.copy() for name, point in pose.items()}
        self._before = {name: point.copy() for name, point in pose.items()}
        self._roll = 0.0

    def follow(self, feet: Vector2, roll: float, ticks: int, solid: NDArray[np.float32]) -> None:
        """Drag the torso to its new place over this many ticks."""
        start, end = self.pose["hip"].lerp(self.pose["chest"], 0.5), feet + Vector2(0, TORSO_HEIGHT)
        ticks = min(max(ticks, start.distance_to(end) > 1), MAX_TICKS)
        for tick in range(ticks):
            self._roll += (roll - self._roll) / (ticks - tick)
            spine = Vector2(0, math.dist(UPRIGHT["hip"], UPRIGHT["chest"]) / 2).rotate_rad(
                self._roll
            )
            centre = start.lerp(end, (tick + 1) / ticks)
            self.pose["hip"], self.pose["chest"] = centre - spine, centre + spine
            for root, joint in BONES:
                self._swing(root, joint, solid)

    def _swing(self, root: str, joint: str, solid: NDArray[np.float32]) -> None:
        here = self.pose[joint]
        free = here + (here - self._before[joint]) * DRAG - Vector2(0, GRAVITY)
        if 0 <= free.x < COLUMNS and 0 <= free.y < ROWS and solid[int(free.x), int(free.y)]:
            free.y = math.floor(free.y) + 1
        bone = free - self.pose[root]
        length = math.dist(UPRIGHT[root], UPRIGHT[joint])
        self._before[joint] = here
        self.pose[joint] = self.pose[root] + Vector2(length, 0).rotate_rad(
            math.atan2(bone.y, bone.x)
        )
