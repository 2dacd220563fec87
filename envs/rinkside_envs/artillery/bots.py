"""The built-in bots. They work the same controls as a client, and may change them at any tick.

The scripted bot plans once a turn: it picks a place to fire from and a shot, follows A* there,
aims, loads and releases. Only its hand is unsteady, by the match's `aim_error`.
"""

import math
from typing import NamedTuple

import numpy as np

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.bazooka import distance, force, launch_velocity, trace
from rinkside_envs.artillery.body import middle
from rinkside_envs.artillery.navigation import (
    ANY_EDGE,
    feet_at,
    journey,
    search,
    spot_under,
    spots_in,
)
from rinkside_envs.artillery.rules import COLUMNS, ROWS, Edge, Mode, Stance, Stream
from rinkside_envs.artillery.state import Controls, Match, Point, Record
from rinkside_envs.jit import jit
from rinkside_envs.rng import draw

BEST_RANGE = 9  # columns: near enough to forgive its error, and clear of its own blast
MAX_ROUTE_COST = 30.0  # leaves time to fire
MAX_PLACES = 6  # that it weighs in one turn
GOOD_SHOT = 0.6  # the worth at which it looks no further
AIM_STEP = 4.0  # degrees between the arcs that it tries
SELF_HARM = 2.0  # how much more its own health counts than its rival's
NEAR_MISS = 0.001  # worth lost for each cell: with no way to hit, it digs towards the rival
ARRIVED = 1e-3  # cells

# The errors in angle and speed, in standard deviations, under which it judges a shot.
_SLIPS = ((0.0, 0.0), (-1.5, 0.0), (1.5, 0.0), (0.0, -1.5), (0.0, 1.5))

MIND = np.dtype(
    [
        ("planned", np.bool_),
        ("edge", np.int8),  # the one that it is following
        ("wait", np.int8),
        ("ticks", np.int16),  # on that edge
        ("x", np.float32),  # where that edge ends
        ("aim", np.float32),
        ("load", np.float32),
    ]
)


class Shot(NamedTuple):
    worth: float  # about the expected share of MAX_DAMAGE
    aim: float
    load: float


@jit
def random_controls(match: Match) -> Controls:
    """Each control at random, anew at every decision."""
    index = int(match.turn.tick) // rules.DECISION_TICKS
    bits = int(36 * draw(match.setup.seed, Stream.RANDOM_BOT.value, index))
    return Controls(bits % 3 - 1.0, bits // 3 % 2 == 1, bits // 6 % 3 - 1.0, bits // 18 == 1)


@jit
def scripted_controls(match: Match, chart: Record, mind: Record) -> Controls:
    body = match.bodies[int(match.turn.seat)]
    if not mind.planned:
        if body.stance != Stance.STANDING.value:
            return Controls(0.0, False, 0.0, False)
        _plan(match, chart, mind)
    walk, jump, arrived = follow_route(match.terrain, body, chart, mind)
    if not arrived and match.turn.allowance > 0:
        return Controls(walk, jump, 0.0, False)
    aim = min(max((mind.aim - body.aim) / rules.AIM_SPEED, -1.0), 1.0)
    return Controls(0.0, False, aim, abs(aim) < 1 and match.turn.load < mind.load)


@jit
def follow_route(
    terrain: Record, body: Record, chart: Record, mind: Record
) -> tuple[float, bool, bool]:
    """Walk and jump for one tick of the last search's route, and whether it is at an end."""
    if body.stance == Stance.STANDING.value and abs(mind.x - body.x) < ARRIVED:
        step = chart.steps[spot_under(terrain, body)]
        if step.edge == Edge.NONE.value:
            return 0.0, False, True
        mind.edge, mind.wait, mind.ticks = step.edge, step.wait, 0
        mind.x = feet_at(int(step.spot)).x
    ticks = mind.ticks
    mind.ticks += 1
    walk = min(max((mind.x - body.x) / rules.WALK_SPEED, -1.0), 1.0) if ticks >= mind.wait else 0.0
    first = mind.edge >= Edge.JUMP.value and ticks == 0
    second = mind.edge == Edge.DOUBLE_JUMP.value and ticks == rules.APEX_TICKS
    return walk, first or second, False


@jit
def _plan(match: Match, chart: Record, mind: Record) -> None:
    seat = int(match.turn.seat)
    body, rival = match.bodies[seat], match.bodies[1 - seat]
    here = spot_under(match.terrain, body)
    mind.planned, mind.edge, mind.wait, mind.x = True, Edge.NONE.value, 0, feet_at(here).x
    if match.setup.mode == Mode.MOVE_DRILL.value:
        goal = spot_under(match.terrain, rival)
    else:
        goal, shot = _choose_place(match, chart, here)
        error, index = match.setup.aim_error, 2 * int(match.turn.number)
        # Box and Muller: two independent normal errors, in the angle and in the speed.
        size = math.sqrt(-2 * math.log(1 - draw(match.setup.seed, Stream.AIM_ERROR.value, index)))
        turn = math.tau * draw(match.setup.seed, Stream.AIM_ERROR.value, index + 1)
        shot = _slip(shot, error * size * math.cos(turn), error * size * math.sin(turn))
        mind.aim, mind.load = shot.aim, shot.load
    search(chart, here, goal, ANY_EDGE)


@jit
def _choose_place(match: Match, chart: Record, here: int) -> tuple[int, Shot]:
    """The spot within this turn's reach that has the best shot, trying the best ranges first."""
    seat, allowance = int(match.turn.seat), match.turn.allowance
    target = middle(match.bodies[1 - seat])
    if allowance < 1:
        return here, _best_shot(match, middle(match.bodies[seat]), target)
    place, best, tried = here, _best_shot(match, _muzzle_at(here), target), 0
    left = max(here // ROWS - int(allowance), 0)
    right = min(here // ROWS + int(allowance), COLUMNS - 1)
    for flaw in range(COLUMNS):
        for column in range(left, right + 1):
            if abs(abs(column - int(target.x)) - BEST_RANGE) != flaw:
                continue
            for spot in range(column * ROWS, (column + 1) * ROWS):
                if not _within_reach(chart, here, spot, allowance):
                    continue
                shot, tried = _best_shot(match, _muzzle_at(spot), target), tried + 1
                if shot.worth > best.worth:
                    place, best = spot, shot
                if best.worth >= GOOD_SHOT or tried == MAX_PLACES:
                    return place, best
    return place, best


@jit
def _within_reach(chart: Record, here: int, spot: int, allowance: float) -> bool:
    """Stepping to the middle of its own spot may take up to a cell of the allowance."""
    if not spots_in(chart, spot // ROWS) >> spot % ROWS & 1:
        return False
    cost = search(chart, here, spot, ANY_EDGE)
    return cost <= MAX_ROUTE_COST and journey(chart, here).columns + 1 <= allowance


@jit
def _muzzle_at(spot: int) -> Point:
    feet = feet_at(spot)
    return Point(feet.x, feet.y + rules.HEIGHT / 2)


@jit
def _best_shot(match: Match, origin: Point, target: Point) -> Shot:
    """Of the arcs through the target, the one that does best when its hand slips too."""
    side, across = (1.0 if target.x >= origin.x else -1.0), abs(target.x - origin.x)
    best = Shot(-np.inf, 45.0, 1.0 * rules.FULL_LOAD_TICKS)
    for step in range(int((rules.MAX_AIM - rules.MIN_AIM) / AIM_STEP)):
        aim = rules.MIN_AIM + step * AIM_STEP
        slope = math.tan(math.radians(aim))
        sag = across * slope - (target.y - origin.y)  # what gravity must take off a straight line
        if sag <= 0:
            continue
        speed_squared = rules.GRAVITY * across**2 * (1 + slope**2) / (2 * sag)
        load = rules.FULL_LOAD_TICKS * speed_squared / rules.MUZZLE_SPEED**2
        load = min(max(load, rules.MIN_LOAD_TICKS), rules.FULL_LOAD_TICKS)
        worth, error = 0.0, 1.0 * match.setup.aim_error
        for tried, (angle, speed) in enumerate(_SLIPS):
            if worth + 1 - tried / len(_SLIPS) <= best.worth or worth < 0 < best.worth:
                break
            slipped = _slip(Shot(0.0, aim, load), error * angle, error * speed)
            velocity = launch_velocity(side, slipped.aim, slipped.load)
            blast = trace(match.terrain, origin, velocity, target).at
            harm = force(blast, target) - SELF_HARM * force(blast, origin)
            worth += (harm - NEAR_MISS * distance(blast, target)) / len(_SLIPS)
        if worth > best.worth:
            best = Shot(worth, aim, load)
    return best


@jit
def _slip(shot: Shot, radians: float, share_of_speed: float) -> Shot:
    aim, load = shot.aim + math.degrees(radians), shot.load * (1 + share_of_speed) ** 2
    return Shot(
        shot.worth,
        min(max(aim, rules.MIN_AIM), rules.MAX_AIM),
        min(max(np.rint(load), rules.MIN_LOAD_TICKS), rules.FULL_LOAD_TICKS),
    )
