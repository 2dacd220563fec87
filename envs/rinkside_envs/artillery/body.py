"""How a character moves: under its player's control, or limp after a blast.

A body is a box. It moves along one axis at a time and stops flush with what it hits, so it never
overlaps the ground. It climbs and descends single steps on foot.
"""

import math

import numpy as np

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.rules import GRAVITY, HALF_WIDTH, HEIGHT, MAX_SPEED, Stance
from rinkside_envs.artillery.state import Point, Record
from rinkside_envs.artillery.terrain import is_solid
from rinkside_envs.jit import jit

SKIN = 1e-9  # cells: touching a cell is not overlapping it
ROLL = 1.6  # radians for each cell that a body tumbles sideways


@jit
def overlaps(terrain: Record, x: float, y: float) -> bool:
    """Whether a body with its feet here would be inside the ground."""
    for side in (x - HALF_WIDTH, x + HALF_WIDTH - SKIN):
        for level in (y, y + HEIGHT / 2, y + HEIGHT - SKIN):
            if is_solid(terrain, side, level):
                return True
    return False


@jit
def middle(body: Record) -> Point:
    return Point(np.float64(body.x), body.y + HEIGHT / 2)


@jit
def facing(body: Record, rival: Record) -> float:
    """1 if the rival is to the right, else -1. A bazooka always points to the rival's side."""
    return 1.0 if rival.x >= body.x else -1.0


@jit
def stand(body: Record) -> None:
    body.stance, body.jumps_left, body.vy, body.roll = Stance.STANDING.value, rules.JUMPS, 0, 0


@jit
def throw(body: Record, vx: float, vy: float) -> None:
    body.stance, body.vx, body.vy = Stance.TUMBLING.value, vx, vy


@jit
def jump(body: Record, pressed: bool) -> bool:
    """Take off, if the button has just gone down and a jump is left. Says whether it did."""
    jumps = pressed and not body.jump_held and body.jumps_left > 0
    body.jump_held = pressed
    if jumps:
        body.stance, body.vy = Stance.AIRBORNE.value, rules.JUMP_SPEED
        body.jumps_left -= 1
    return jumps


@jit
def move(terrain: Record, body: Record, vx: float) -> None:
    """One tick. A body that is tumbling or getting up ignores the speed that is asked of it."""
    if body.stance == Stance.TUMBLING.value:
        _tumble(terrain, body)
    elif body.stance == Stance.RECOVERING.value:
        body.recovery = max(body.recovery - 1, 0)
        if not body.recovery:
            stand(body)
    else:
        body.vx = vx
        _slide(terrain, body)
        if body.stance == Stance.STANDING.value:
            _keep_footing(terrain, body)
        if body.stance == Stance.AIRBORNE.value and _fall(terrain, body):
            stand(body)


@jit
def _slide(terrain: Record, body: Record) -> bool:
    """Move sideways. Says whether a wall was in the way."""
    x, y = np.float64(body.x + body.vx), np.float64(body.y)  # rounded as the board will hold it
    if not overlaps(terrain, x, y):
        body.x = x
        return False
    on_foot = body.stance == Stance.STANDING.value
    if on_foot and not (overlaps(terrain, x, y + 1) or overlaps(terrain, 1.0 * body.x, y + 1)):
        body.x, body.y = x, y + 1
        return False
    if body.vx > 0:
        body.x = math.ceil(body.x + HALF_WIDTH) - HALF_WIDTH
    else:
        body.x = math.floor(body.x - HALF_WIDTH) + HALF_WIDTH
    return True


@jit
def _keep_footing(terrain: Record, body: Record) -> None:
    x, y = np.float64(body.x), np.float64(body.y)
    if overlaps(terrain, x, y - 1):
        return
    if overlaps(terrain, x, y - 2):
        body.y = y - 1
    else:
        body.stance, body.jumps_left = Stance.AIRBORNE.value, rules.JUMPS - 1


@jit
def _fall(terrain: Record, body: Record) -> bool:
    """Move up or down. Says whether the body has hit the floor; its speed is then the impact's."""
    body.vy = max(body.vy - GRAVITY, -MAX_SPEED)
    y = np.float64(body.y + body.vy)
    if not overlaps(terrain, np.float64(body.x), y):
        body.y = y
        return False
    if body.vy > 0:
        body.y, body.vy = math.ceil(body.y + HEIGHT) - HEIGHT, 0
        return False
    body.y = math.floor(body.y)
    return True


@jit
def _tumble(terrain: Record, body: Record) -> None:
    body.roll -= ROLL * body.vx
    if _slide(terrain, body):
        body.vx *= -rules.BOUNCE
    if not _fall(terrain, body):
        return
    body.vx *= rules.SKID
    body.vy *= -rules.BOUNCE
    if max(abs(body.vx), body.vy) < rules.REST_SPEED:
        body.stance, body.recovery = Stance.RECOVERING.value, rules.RECOVERY_TICKS
        body.vx = body.vy = 0
