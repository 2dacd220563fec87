"""One character: upright with its bazooka, limp while it tumbles, and in between as it gets up."""

import math

import pygame
from pygame import Vector2

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.renderer.landscape import CELL, to_pixel
from rinkside_envs.artillery.renderer.ragdoll import BONES, Pose, Ragdoll, upright
from rinkside_envs.artillery.rules import Mode, Stage, Stance
from rinkside_envs.viewer import paint
from rinkside_proto.table import Board

STRIDE = 1.2  # cells for a step of each leg
STEP_SECONDS = 0.05  # the rules climb a step at once; the picture eases over it
BARREL = (-0.35, 0.75)  # cells along the aim, from the shoulder
SIGHT = 3.0  # cells from the body to the crosshair, and the length of a full load


class Figure:
    def __init__(self, seat: int) -> None:
        self._seat = seat
        self._colour = paint.SEAT_COLOURS[seat]
        self._ragdoll: Ragdoll | None = None
        self._y: float | None = None

    def draw(self, picture: pygame.Surface, board: Board, elapsed: float) -> None:
        body, rival = board["bodies"][0, self._seat], board["bodies"][0, 1 - self._seat]
        side = 1.0 if rival["x"] >= body["x"] else -1.0
        pose = self.pose(board, side, elapsed)
        joints = {name: to_pixel(point) for name, point in pose.items()}
        for root, joint in (*BONES, ("hip", "chest")):
            colour = paint.mix(self._colour, paint.NIGHT, 0.3 * joint.startswith("far"))
            pygame.draw.line(
                picture, colour, joints[root], joints[joint], 4 + 3 * (joint == "chest")
            )
            pygame.draw.circle(picture, colour, joints[joint], 2)
        pygame.draw.circle(picture, paint.mix(self._colour, paint.WHITE, 0.5), joints["head"], 6)
        if board["match"]["mode"][0] != Mode.MOVE_DRILL and not self._ragdoll:
            angle = math.radians(body["aim"])
            heading = CELL * Vector2(side * math.cos(angle), -math.sin(angle))
            self._draw_bazooka(picture, board, joints["chest"], heading)

    def pose(self, board: Board, side: float, elapsed: float) -> Pose:
        body = board["bodies"][0, self._seat]
        feet, stance = Vector2(float(body["x"]), float(body["y"])), body["stance"]
        if stance == Stance.STANDING and self._y is not None:
            feet.y += (self._y - feet.y) * math.exp(-elapsed / STEP_SECONDS)
        self._y = feet.y
        if stance in (Stance.STANDING, Stance.AIRBORNE):
            self._ragdoll = None
            swing = math.sin(math.tau * feet.x / STRIDE) if body["vx"] else 0.0
            return upright(feet, side, -0.8 if stance == Stance.AIRBORNE else swing)
        standing = upright(feet, side)
        ticks = round(elapsed * rules.TICK_RATE)
        if not self._ragdoll:
            self._ragdoll, ticks = Ragdoll(standing), max(ticks, 1)
        self._ragdoll.follow(feet, float(body["roll"]), ticks, board["terrain"]["solid"][0])
        # It lies still for the first half of its recovery, and gets up in the second.
        left = body["recovery"] / rules.RECOVERY_TICKS if stance == Stance.RECOVERING else 1
        risen = max(1 - 2 * float(left), 0)
        return {name: limp.lerp(standing[name], risen) for name, limp in self._ragdoll.pose.items()}

    def _draw_bazooka(
        self, picture: pygame.Surface, board: Board, shoulder: Vector2, heading: Vector2
    ) -> None:
        breech, muzzle = (shoulder + heading * along for along in BARREL)
        pygame.draw.line(picture, paint.WHITE, breech, muzzle, 5)
        turn = board["turn"][0]
        if turn["seat"] != self._seat or turn["stage"] != Stage.CONTROL:
            return
        sight = shoulder + heading * SIGHT
        pygame.draw.circle(picture, self._colour, sight, 7, 2)
        for tick in range(0, int(turn["load"]), rules.DECISION_TICKS):
            share = tick / rules.FULL_LOAD_TICKS
            colour = paint.mix(paint.AMBER, paint.RED, share)
            pygame.draw.circle(picture, colour, muzzle.lerp(sight, share), 2 + 5 * share)
