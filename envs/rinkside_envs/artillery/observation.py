"""The policy's inputs, in the order of `SPACES.observations`. Forward is towards the rival."""

import math

import numpy as np

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.bazooka import force, launch_velocity, trace
from rinkside_envs.artillery.body import facing, middle
from rinkside_envs.artillery.rules import DECISION_TICKS, Edge, Mode, Stance
from rinkside_envs.artillery.spaces import (
    MOVE_INPUTS,
    PATCH,
    RAY_ANGLES,
    SHARED_INPUTS,
    Phase,
)
from rinkside_envs.artillery.state import Match, Matches, Point, Record, match_in
from rinkside_envs.artillery.terrain import is_solid
from rinkside_envs.game import Floats, Ints
from rinkside_envs.jit import jit

FIRING_RANGE = 24.0  # cells: in a duel, a policy moves until its rival is this near
FIRING_TICKS = rules.TURN_LENGTHS[Mode.FIRE_DRILL]  # or until this much of the turn is left

# The ranges of inputs, in cells.
FAR = 24.0
TALL = 8.0
LEAP = 5.0
RAY_LENGTH = 12.0
RAY_SAMPLES = 16

_MOVE_START = len(SHARED_INPUTS)
_FIRE_START = _MOVE_START + len(MOVE_INPUTS)
_PATCH = np.array(PATCH, np.float64)
_RAYS = np.radians(RAY_ANGLES)
_RAY_X, _RAY_Y = np.cos(_RAYS), np.sin(_RAYS)

Inputs = tuple[float, ...]


@jit
def phase_of(match: Match, seat: int) -> int:
    """Move while the rival is far and there is a way nearer; then fire."""
    body, turn = match.bodies[seat], match.turn
    if match.setup.mode == Mode.MOVE_DRILL.value or body.stance == Stance.AIRBORNE.value:
        return Phase.MOVE.value
    far = abs(match.bodies[1 - seat].x - body.x) > FIRING_RANGE
    free = turn.allowance > 0 and not turn.load and _ticks_left(match) > FIRING_TICKS
    return Phase.MOVE.value if far and free and match.route.edge else Phase.FIRE.value


@jit
def observe(matches: Matches, slots: Ints, seats: Ints, out: Floats) -> None:
    out[:] = 0
    for player in range(len(slots)):
        match, seat = match_in(matches, int(slots[player])), int(seats[player])
        body, rival = match.bodies[seat], match.bodies[1 - seat]
        side, phase = facing(body, rival), phase_of(match, seat)
        out[player, 0] = phase
        out[player, 1] = match.setup.delay / DECISION_TICKS
        out[player, 2] = abs(rival.x - body.x) / FAR
        out[player, 3] = (rival.y - body.y) / TALL
        if not match.seats[seat].acting:
            continue
        if phase == Phase.MOVE.value:
            _write_moving(match, seat, side, out[player, _MOVE_START:])
        else:
            _write_firing(match, seat, side, out[player, _FIRE_START:])


@jit
def _write_moving(match: Match, seat: int, side: float, inputs: Floats) -> None:
    body, index = match.bodies[seat], 0
    for value in _moving_inputs(body, match.route, side):
        inputs[index] = value
        index += 1
    for cell in range(len(_PATCH)):
        x, y = body.x + side * _PATCH[cell, 0], body.y + _PATCH[cell, 1]
        inputs[index + cell] = is_solid(match.terrain, x, y)


@jit
def _write_firing(match: Match, seat: int, side: float, inputs: Floats) -> None:
    index = 0
    for value in _firing_inputs(match, seat, side):
        inputs[index] = value
        index += 1
    for body, towards in ((match.bodies[seat], side), (match.bodies[1 - seat], -side)):
        for ray in range(len(_RAYS)):
            heading = Point(towards * _RAY_X[ray], _RAY_Y[ray])
            inputs[index] = _clearance(match.terrain, middle(body), heading)
            index += 1


@jit
def _scaled(value: float, limit: float) -> float:
    return min(max(value / limit, -1.0), 1.0)


@jit
def _ticks_left(match: Match) -> float:
    return rules.TURN_LENGTHS[int(match.setup.mode)] - match.turn.stage_ticks


@jit
def _moving_inputs(body: Record, route: Record, side: float) -> Inputs:
    dx, dy = side * (route.to_x - body.x), 1.0 * (route.to_y - body.y)
    return (
        1.0 * (body.stance == Stance.AIRBORNE.value),
        body.vy / rules.JUMP_SPEED,
        1.0 * (body.jumps_left > 0),
        1.0 * body.jump_held,
        2 * side * (body.x % 1 - 0.5),
        1.0 * (body.y % 1),
        1.0 * (route.edge == Edge.WALK.value),
        1.0 * (route.edge == Edge.DROP.value),
        1.0 * (route.edge == Edge.JUMP.value),
        1.0 * (route.edge == Edge.DOUBLE_JUMP.value),
        _scaled(side * (route.to_x - route.from_x), 1.0),
        route.distance / FAR,
        _scaled(side * (route.from_x - body.x), 1.0),
        _scaled(dx, LEAP),
        _scaled(dx, 1.0),
        _scaled(dy, LEAP),
        _scaled(dy, 1.0),
    )


@jit
def _firing_inputs(match: Match, seat: int, side: float) -> Inputs:
    body, loaded = match.bodies[seat], 1.0 * match.turn.load
    angle = math.radians(body.aim)
    heading = Point(side * math.cos(angle), math.sin(angle))
    load = loaded + match.setup.delay if loaded else 0.0  # a release takes this long to arrive
    return (
        body.aim / rules.MAX_AIM,
        loaded / rules.FULL_LOAD_TICKS,
        1.0 * (loaded > 0),
        _clearance(match.terrain, middle(body), heading),
        _scaled(1.0 * _ticks_left(match), 1.0 * FIRING_TICKS),
        *_preview(match, seat, side, load),
        *_preview(match, seat, side, load + DECISION_TICKS),
    )


@jit
def _preview(match: Match, seat: int, side: float, load: float) -> Inputs:
    """Where a shell with this load would burst, from the rival, and whom it would hurt."""
    origin, target = middle(match.bodies[seat]), middle(match.bodies[1 - seat])
    velocity = launch_velocity(side, 1.0 * match.bodies[seat].aim, load)
    blast = trace(match.terrain, origin, velocity, target).at
    over = side * (blast.x - target.x)
    return (
        over / FAR,
        _scaled(over, rules.BLAST_RADIUS),
        _scaled(blast.y - target.y, TALL),
        force(blast, target),
        force(blast, origin),
    )


@jit
def _clearance(terrain: Record, origin: Point, heading: Point) -> float:
    """The share of a ray that is free of ground."""
    for sample in range(RAY_SAMPLES):
        reach = (sample + 1) * (RAY_LENGTH / RAY_SAMPLES)
        if is_solid(terrain, origin.x + reach * heading.x, origin.y + reach * heading.y):
            return sample / RAY_SAMPLES
    return 1.0
