"""A match as one seat sees it, for the bots and the task alike.

In a seat's own frame its goal is at x = -16 and it attacks towards +x, whichever seat it is.
"""

import math
from typing import NamedTuple

from rinkside_envs.jit import jit
from rinkside_envs.polypuck.blocks import median_health
from rinkside_envs.polypuck.rules import (
    HALF_LENGTH,
    HALF_WIDTH,
    HOME_GAP,
    PADDLE_RADIUS,
    PADDLE_SPEED,
    PUCK_RADIUS,
    Mood,
)
from rinkside_envs.polypuck.state import Match, Record, stored

CONTACT = PADDLE_RADIUS + PUCK_RADIUS  # cells between the centres when paddle and puck touch
PUCK_MAX_Y = HALF_WIDTH - PUCK_RADIUS
LUNGE_SECONDS = 0.2  # before the puck reaches the home line
LUNGE_DEPTH = 1.0  # cells in front of the home line
STURDY_HEALTH = 2  # the least median that makes a piece of wall worth trusting
_MIN_APPROACH = 1.0  # cells/s; keeps times finite on a board whose match has not started


class Point(NamedTuple):
    x: float
    y: float


class Sight(NamedTuple):
    """What one seat needs to know most often, in its own frame."""

    puck: Point
    velocity: Point  # the puck's
    paddle: Point
    home_x: float  # the home line, just in front of the seat's wall
    home_y: float  # its own place on that line


class Crossing(NamedTuple):
    """Where and when the puck will reach a line across the arena."""

    y: float
    seconds: float


@jit
def facing(seat: int) -> float:
    """The sign that turns x between the arena's frame and a seat's."""
    return 1.0 - 2.0 * seat


@jit
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@jit
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)  # several times faster than math.hypot


@jit
def look(match: Match, seat: int) -> Sight:
    sign, puck, paddle = facing(seat), match.puck, match.paddles[seat]
    return Sight(
        Point(sign * puck.x, stored(puck.y)),
        Point(sign * puck.vx, stored(puck.vy)),
        Point(sign * paddle.x, stored(paddle.y)),
        match.setup.block_columns + HOME_GAP - HALF_LENGTH,
        match.home_y,
    )


@jit
def within_half(x: float, y: float) -> Point:
    """The nearest point, in a seat's frame, that the arena lets its paddle's centre be at."""
    max_y = HALF_WIDTH - PADDLE_RADIUS
    return Point(clamp(x, PADDLE_RADIUS - HALF_LENGTH, -PADDLE_RADIUS), clamp(y, -max_y, max_y))


@jit
def write_command(command: Record, seat: int, target: Point, ability: int) -> None:
    """Ask for a position that is given in the seat's frame."""
    command.x = facing(seat) * target.x
    command.y = target.y
    command.ability = ability


@jit
def crossing(sight: Sight, line_x: float) -> Crossing:
    """When the puck next meets the front of a paddle on this line, bouncing off the sides.

    A puck that is leaving is taken to come straight back from the rival's home line. One that is
    already past the line crosses it now.
    """
    puck, velocity = sight.puck, sight.velocity
    distance = puck.x - line_x - CONTACT
    if velocity.x > 0:
        distance += 2 * max(-sight.home_x - CONTACT - puck.x, 0.0)
    seconds = max(distance, 0.0) / max(abs(velocity.x), _MIN_APPROACH)
    return Crossing(_fold(puck.y + velocity.y * seconds), seconds)


@jit
def _fold(y: float) -> float:
    """Where a puck is that would have reached y if the arena had no sides."""
    period = 4 * PUCK_MAX_Y
    phase = (y + PUCK_MAX_Y) / period
    return PUCK_MAX_Y - period * abs(phase - math.floor(phase) - 0.5)


@jit
def impact_y(sight: Sight) -> float:
    """Where the puck will reach the front of the seat's wall, if the paddle misses it."""
    return crossing(sight, sight.home_x - HOME_GAP - PADDLE_RADIUS).y


@jit
def slack(sight: Sight, line_x: float, meeting: Crossing) -> float:
    """The seconds to spare if the paddle walks to a crossing now. Negative means too late."""
    distance = length(line_x - sight.paddle.x, meeting.y - sight.paddle.y)
    return meeting.seconds - distance / PADDLE_SPEED


@jit
def strike(sight: Sight) -> Point:
    """Where to head to return an incoming puck: wait on its path, then lunge to meet it."""
    meeting = crossing(sight, sight.home_x)
    if meeting.seconds > LUNGE_SECONDS:
        return Point(sight.home_x, meeting.y)
    line_x = sight.home_x + LUNGE_DEPTH
    return Point(line_x, crossing(sight, line_x).y)


@jit
def judge_mood(match: Match, seat: int) -> Mood:
    """Safe while the puck leaves. Otherwise it depends on the blocks that the puck is bound for."""
    sight = look(match, seat)
    if sight.velocity.x > 0:
        return Mood.SAFE
    health = median_health(match.blocks, seat, int(match.setup.block_columns), impact_y(sight))
    return Mood.WARY if health >= STURDY_HEALTH else Mood.DESPERATE
