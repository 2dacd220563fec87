"""One tick of the rules.

Nothing is ever pushed: a body moves only into free space, one axis at a time, and a collision
changes only velocity. So neither the puck nor a paddle can end up inside a block.
"""

import math

from rinkside_envs.jit import jit
from rinkside_envs.polypuck import rules
from rinkside_envs.polypuck.blocks import damage_cell, damage_square, overlaps, row_at, wall_column
from rinkside_envs.polypuck.rules import (
    HALF_LENGTH,
    PADDLE_RADIUS,
    PUCK_RADIUS,
    SERVE_SIDE,
    SERVE_SLOPE,
    Ability,
)
from rinkside_envs.polypuck.sight import (
    CONTACT,
    PUCK_MAX_Y,
    Point,
    clamp,
    facing,
    length,
    within_half,
)
from rinkside_envs.polypuck.state import Match, PerSeat, Record, stored
from rinkside_envs.rng import draw

TICK = 1 / rules.TICK_RATE  # seconds
_STEEPEST = math.sqrt(1 - rules.MIN_HEADWAY**2)  # the most of the puck's speed that points sideways
_TINY = 1e-6  # stands in for zero as a divisor


@jit
def move_pair(match: Match, orders: PerSeat, contacts: PerSeat) -> None:
    """The defender goes first, so that the order of play mirrors with the arena."""
    defender = 0 if match.puck.vx < 0 else 1
    for turn in range(rules.SIDES):
        seat = defender ^ turn
        _use_ability(match, seat, orders[seat].ability)
        velocity = _move_paddle(match, seat, orders[seat])
        _touch_puck(match, seat, velocity, contacts[seat])
        if match.fireballs[seat].flying:
            _move_fireball(match, seat)


@jit
def finish_tick(match: Match) -> None:
    """Once every pair has moved."""
    puck, clock = match.puck, match.clock
    _govern_puck(puck, speed_floor(clock.tick))
    _move_puck(match)
    clock.tick += 1
    clock.left_ticks += puck.x < 0
    clock.right_ticks += puck.x > 0
    if abs(puck.x) >= HALF_LENGTH - PUCK_RADIUS:
        match.score[_attacker(puck.x)].goals += 1
        serve(match)


@jit
def serve(match: Match) -> None:
    """Send the puck from the centre spot towards a random side."""
    puck, seed = match.puck, match.setup.seed
    number = int(match.score[0].goals + match.score[1].goals)
    slope = (2 * draw(seed, SERVE_SLOPE, number) - 1) * rules.SERVE_SPREAD
    headway = speed_floor(match.clock.tick) / length(1.0, slope)
    puck.x = puck.y = 0
    puck.vx = headway if draw(seed, SERVE_SIDE, number) < 0.5 else -headway
    puck.vy = headway * slope


@jit
def speed_floor(tick: float) -> float:
    return min(rules.PUCK_MIN_SPEED + rules.FLOOR_RISE * TICK * tick, rules.PUCK_MAX_SPEED)


@jit
def _attacker(x: float) -> int:
    """The seat that gains from whatever breaks or scores at x."""
    return 0 if x > 0 else 1


@jit
def _use_ability(match: Match, seat: int, ability: float) -> None:
    ready_at, tick = match.ready_at[seat], match.clock.tick
    if ability == Ability.DASH.value and tick >= ready_at.dash:
        ready_at.dash = tick + rules.DASH_COOLDOWN_TICKS
        match.uses[seat].dashes += 1
    elif ability == Ability.FIREBALL.value and tick >= ready_at.fireball:
        ready_at.fireball = tick + rules.FIREBALL_COOLDOWN_TICKS
        match.uses[seat].fireballs += 1
        fireball, paddle = match.fireballs[seat], match.paddles[seat]
        fireball.x, fireball.y, fireball.flying = paddle.x, paddle.y, 1


@jit
def _move_paddle(match: Match, seat: int, order: Record) -> Point:
    """Head for the desired position, sliding along blocks. Returns the paddle's velocity."""
    paddle, sign = match.paddles[seat], facing(seat)
    dash_end = match.ready_at[seat].dash - rules.DASH_COOLDOWN_TICKS + rules.DASH_TICKS
    stride = rules.PADDLE_SPEED * TICK * (rules.DASH_BOOST if match.clock.tick < dash_end else 1.0)
    target = within_half(sign * order.x, stored(order.y))
    dx, dy = sign * target.x - paddle.x, target.y - paddle.y
    share = stride / max(length(dx, dy), stride)
    x, y = stored(paddle.x + dx * share), stored(paddle.y + dy * share)
    if _near_wall(match.setup, x, PADDLE_RADIUS + stride):
        if overlaps(match.blocks, x, stored(paddle.y), PADDLE_RADIUS):
            x = paddle.x
        if overlaps(match.blocks, x, y, PADDLE_RADIUS):
            y = paddle.y
    velocity = Point((x - paddle.x) * rules.TICK_RATE, (y - paddle.y) * rules.TICK_RATE)
    paddle.x, paddle.y = x, y
    return velocity


@jit
def _near_wall(setup: Record, x: float, margin: float) -> bool:
    return abs(x) + margin > HALF_LENGTH - setup.block_columns


@jit
def _touch_puck(match: Match, seat: int, velocity: Point, contact: Record) -> None:
    """A paddle strikes once for each contact, so it cannot hold the puck against anything."""
    paddle = Point(match.paddles[seat].x, match.paddles[seat].y)
    touching = _within(match.puck, paddle, CONTACT)
    if touching and not contact.touching:
        match.score[seat].touches += 1
        _bounce(match.puck, paddle, velocity)
    contact.touching = touching


@jit
def _within(puck: Record, body: Point, distance: float) -> bool:
    return (puck.x - body.x) ** 2 + (puck.y - body.y) ** 2 < distance**2


@jit
def _bounce(puck: Record, body: Point, velocity: Point) -> None:
    """Reflect the puck off a round, moving body that is far heavier than it."""
    dx, dy = puck.x - body.x, puck.y - body.y
    closing = (velocity.x - puck.vx) * dx + (velocity.y - puck.vy) * dy
    if closing > 0:
        push = 2 * closing / max(dx * dx + dy * dy, _TINY)
        puck.vx += push * dx
        puck.vy += push * dy


@jit
def _move_fireball(match: Match, seat: int) -> None:
    """It passes paddles and its own wall, and ends at the puck, a rival's block or the goal."""
    fireball, rival = match.fireballs[seat], 1 - seat
    velocity = Point(facing(seat) * rules.FIREBALL_SPEED, 0.0)
    fireball.x += velocity.x * TICK
    centre = Point(fireball.x, fireball.y)
    depth = math.floor(HALF_LENGTH - facing(seat) * fireball.x - rules.FIREBALL_RADIUS)
    spent = depth < 0
    if _within(match.puck, centre, PUCK_RADIUS + rules.FIREBALL_RADIUS):
        _bounce(match.puck, centre, velocity)
        spent = True
    elif 0 <= depth < match.setup.block_columns:
        row, column = row_at(stored(fireball.y)), wall_column(rival, depth)
        lost = damage_cell(match.blocks, row, column, rules.FIREBALL_DAMAGE)
        match.score[seat].damage += lost
        spent = lost > 0
    if spent:
        fireball.x = fireball.y = fireball.flying = 0


@jit
def _govern_puck(puck: Record, floor: float) -> None:
    """Keep the puck within its speeds, and moving towards one goal or the other."""
    current = max(length(stored(puck.vx), stored(puck.vy)), _TINY)
    speed = clamp(current - rules.PUCK_DRAG * TICK, floor, rules.PUCK_MAX_SPEED)
    if abs(puck.vx) < rules.MIN_HEADWAY * current:
        puck.vx = math.copysign(rules.MIN_HEADWAY * speed, puck.vx)
        puck.vy = math.copysign(_STEEPEST * speed, puck.vy)
    else:
        puck.vx *= speed / current
        puck.vy *= speed / current


@jit
def _move_puck(match: Match) -> None:
    puck = match.puck
    x, y = stored(puck.x + puck.vx * TICK), stored(puck.y + puck.vy * TICK)
    if _hit_blocks(match, x, stored(puck.y)):
        puck.vx = -puck.vx
    else:
        puck.x = x
    off_side = abs(y) > PUCK_MAX_Y
    if off_side:
        y = stored(math.copysign(2 * PUCK_MAX_Y, y) - y)
    blocked = _hit_blocks(match, stored(puck.x), y)
    if not blocked:
        puck.y = y
    if off_side or blocked:
        puck.vy = -puck.vy


@jit
def _hit_blocks(match: Match, x: float, y: float) -> bool:
    """Damage the blocks that keep the puck from this position, if there are any."""
    if not _near_wall(match.setup, x, PUCK_RADIUS):
        return False
    speed = length(stored(match.puck.vx), stored(match.puck.vy))
    damage = max(int(speed / rules.SPEED_PER_DAMAGE), 1)
    lost = damage_square(match.blocks, x, y, PUCK_RADIUS, damage)
    match.score[_attacker(x)].damage += lost
    return lost > 0
