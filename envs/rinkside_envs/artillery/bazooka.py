"""Shells: where one goes, and what its blast does. Rules, bot and task all use these."""

import math
from typing import NamedTuple

import numpy as np

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.body import facing, middle, throw
from rinkside_envs.artillery.rules import BLAST_RADIUS, GRAVITY, HALF_WIDTH, HEIGHT
from rinkside_envs.artillery.state import Match, Point, Record
from rinkside_envs.artillery.terrain import carve, is_solid
from rinkside_envs.jit import jit

LIFT = 1.0  # cells: a blast throws as if it were this much lower, so bodies leave the ground
LEAST_THROW = 0.4  # the share of THROW_SPEED at the edge of a blast


class Impact(NamedTuple):
    at: Point
    ticks: int  # after the release


@jit
def launch_velocity(side: float, aim: float, load: float) -> Point:
    """The load sets the shell's energy, so its range grows evenly while the trigger is held."""
    speed = rules.MUZZLE_SPEED * math.sqrt(min(load / rules.FULL_LOAD_TICKS, 1.0))
    angle = math.radians(aim)
    return Point(side * speed * math.cos(angle), speed * math.sin(angle))


@jit
def position(origin: Point, velocity: Point, ticks: float) -> Point:
    return Point(
        origin.x + velocity.x * ticks, origin.y + (velocity.y - GRAVITY / 2 * ticks) * ticks
    )


@jit
def trace(terrain: Record, origin: Point, velocity: Point, target: Point) -> Impact:
    """Fly until the ground, a wall, or the character whose middle is at `target`."""
    ticks = 0
    while True:
        ticks += 1
        at = position(origin, velocity, 1.0 * ticks)
        direct = abs(at.x - target.x) <= HALF_WIDTH and abs(at.y - target.y) <= HEIGHT / 2
        if direct or is_solid(terrain, at.x, at.y):
            return Impact(at, ticks)


@jit
def force(blast: Point, victim: Point) -> float:
    """From 1 for a blast that touches the character whose middle is at `victim`, down to 0."""
    dx = max(abs(blast.x - victim.x) - HALF_WIDTH, 0.0)
    dy = max(abs(blast.y - victim.y) - HEIGHT / 2, 0.0)
    return max(1 - math.sqrt(dx * dx + dy * dy) / BLAST_RADIUS, 0.0)


@jit
def distance(a: Point, b: Point) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2)


@jit
def fire(match: Match, seat: int) -> None:
    """Nothing moves while a shell flies, so its whole flight is known as it leaves."""
    body, rival, shell = match.bodies[seat], match.bodies[1 - seat], match.shell
    origin = middle(body)
    velocity = launch_velocity(facing(body, rival), 1.0 * body.aim, 1.0 * match.turn.load)
    shell.x, shell.y, shell.vx, shell.vy = origin.x, origin.y, velocity.x, velocity.y
    shell.flight_ticks = trace(match.terrain, origin, velocity, middle(rival)).ticks
    match.score[seat].shots += 1


@jit
def explode(match: Match, seat: int) -> None:
    shell, score = match.shell, match.score[seat]
    origin = Point(np.float64(shell.x), np.float64(shell.y))
    velocity = Point(np.float64(shell.vx), np.float64(shell.vy))
    blast = position(origin, velocity, 1.0 * shell.flight_ticks)
    target = middle(match.bodies[1 - seat])
    score.closeness += max(1 - distance(blast, target) / max(distance(origin, target), 1.0), 0.0)
    damage = _hurt(match.bodies[1 - seat], match.score[1 - seat], blast)
    score.damage += damage
    score.hits += damage > 0
    score.self_damage += _hurt(match.bodies[seat], score, blast)
    carve(match.terrain, blast)


@jit
def _hurt(body: Record, score: Record, blast: Point) -> int:
    """Wound and throw a character, if it is near. Returns the damage."""
    victim = middle(body)
    share = force(blast, victim)
    if share > 0:
        away = math.atan2(victim.y - blast.y + LIFT, victim.x - blast.x)
        speed = rules.THROW_SPEED * (LEAST_THROW + (1 - LEAST_THROW) * share)
        throw(body, speed * math.cos(away), speed * math.sin(away))
    damage = math.ceil(rules.MAX_DAMAGE * share)
    score.health = max(score.health - damage, 0)
    return damage
