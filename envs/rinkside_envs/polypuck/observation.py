"""The policy's inputs, in the order of `SPACES.observations` and in the player's own frame."""

from rinkside_envs.game import Floats, Ints
from rinkside_envs.jit import jit
from rinkside_envs.polypuck import rules
from rinkside_envs.polypuck.blocks import row_at, row_health, row_middle
from rinkside_envs.polypuck.physics import speed_floor
from rinkside_envs.polypuck.rules import HALF_LENGTH, HALF_WIDTH, PUCK_MAX_SPEED, ROWS, SIDES
from rinkside_envs.polypuck.sight import (
    Sight,
    clamp,
    crossing,
    facing,
    impact_y,
    length,
    look,
    slack,
)
from rinkside_envs.polypuck.spaces import SPACES
from rinkside_envs.polypuck.state import Match, Matches, match_in, pairs_in

NEAR = 2.0  # cells: the range of the inputs that tell where on the paddle the puck will land
HORIZON = 1.5  # seconds: the range of times
SLACK_RANGE = 0.5  # seconds
FULL_ROW = 10.0  # health at which a row of a wall counts as solid
MAX_LEAD = 3.0  # goals

_SIDE_STARTS = (SPACES.observations.index("own.x"), SPACES.observations.index("rival.x"))
_WALL_OFFSET = SPACES.observations.index("own.wall.row_0") - _SIDE_STARTS[0]
_DOUBLES_START = len(SPACES.observations)
_WORST_MOOD = max(rules.Mood).value

Inputs = tuple[float, ...]


@jit
def observe(matches: Matches, slots: Ints, seats: Ints, out: Floats) -> None:
    for player in range(len(slots)):
        slot, (pair, seat) = int(slots[player]), divmod(int(seats[player]), SIDES)
        match, inputs = match_in(matches, slot, pair), out[player]
        for index, value in enumerate(_shared_inputs(match, seat)):
            inputs[index] = value
        for side, start in enumerate(_SIDE_STARTS):
            owner = seat ^ side
            for index, value in enumerate(_side_inputs(match, owner)):
                inputs[start + index] = value
            _write_wall(match, owner, inputs[start + _WALL_OFFSET :])
        if pairs_in(matches) > 1:
            others = match_in(matches, slot, 1 - pair)
            for index, value in enumerate(_doubles_inputs(match, others, seat)):
                inputs[_DOUBLES_START + index] = value


@jit
def _scaled(value: float, limit: float) -> float:
    return clamp(value * (1 / limit), -1.0, 1.0)


@jit
def _shared_inputs(match: Match, seat: int) -> Inputs:
    sight, tick, ready_at = look(match, seat), match.clock.tick, match.ready_at[seat]
    line = crossing(sight, sight.paddle.x)
    lead = match.score[seat].goals - match.score[1 - seat].goals
    return (
        *_puck_inputs(sight),
        _scaled(line.seconds, HORIZON),
        _scaled(line.y - sight.paddle.y, HALF_WIDTH),
        _scaled(line.y - sight.paddle.y, NEAR),
        1.0 * (tick >= ready_at.dash),
        1.0 * (tick >= ready_at.fireball),
        _scaled(lead, MAX_LEAD),
        tick / (max(match.setup.seconds, 1.0) * rules.TICK_RATE),
        speed_floor(tick) / PUCK_MAX_SPEED,
        match.setup.delay / rules.DECISION_TICKS,
    )


@jit
def _puck_inputs(sight: Sight) -> Inputs:
    puck, velocity = sight.puck, sight.velocity
    dx, dy = puck.x - sight.paddle.x, puck.y - sight.paddle.y
    return (
        _scaled(puck.x, HALF_LENGTH),
        _scaled(puck.y, HALF_WIDTH),
        _scaled(velocity.x, PUCK_MAX_SPEED),
        _scaled(velocity.y, PUCK_MAX_SPEED),
        _scaled(length(velocity.x, velocity.y), PUCK_MAX_SPEED),
        _scaled(dx, HALF_LENGTH),
        _scaled(dy, HALF_WIDTH),
        _scaled(dx, 2 * NEAR),
        _scaled(dy, 2 * NEAR),
        1.0 if velocity.x < 0 else -1.0,
        1.0 * (dx < 0),
    )


@jit
def _side_inputs(match: Match, owner: int) -> Inputs:
    """One side's paddle, abilities and threat, in that side's own frame."""
    sight, tick = look(match, owner), match.clock.tick
    ready_at, fireball = match.ready_at[owner], match.fireballs[owner]
    meeting = crossing(sight, sight.home_x)
    gap = meeting.y - sight.paddle.y
    return (
        _scaled(sight.paddle.x - sight.home_x, HALF_LENGTH / 2),
        _scaled(sight.paddle.y, HALF_WIDTH),
        match.score[owner].goals / max(match.setup.goals_to_win, 1.0),
        match.moods[owner].mood / _WORST_MOOD,
        max(ready_at.dash - tick, 0.0) / rules.DASH_COOLDOWN_TICKS,
        max(ready_at.fireball - tick, 0.0) / rules.FIREBALL_COOLDOWN_TICKS,
        _scaled(meeting.y, HALF_WIDTH),
        _scaled(meeting.seconds, HORIZON),
        _scaled(gap, HALF_WIDTH),
        _scaled(gap, NEAR),
        _scaled(slack(sight, sight.home_x, meeting), SLACK_RANGE),
        1.0 * fireball.flying,
        facing(owner) * fireball.x / HALF_LENGTH,
        fireball.y / HALF_WIDTH,
    )


@jit
def _doubles_inputs(match: Match, others: Match, seat: int) -> Inputs:
    """`others` is the pair with the player's teammate."""
    own, mate = look(match, seat), look(others, seat)
    meeting = crossing(own, own.home_x)
    lead = slack(own, own.home_x, meeting) - slack(mate, own.home_x, meeting)
    return (
        _scaled(own.home_y, 1.0),
        _scaled(lead, SLACK_RANGE),
        *_side_inputs(others, seat),
        *_side_inputs(others, 1 - seat),
    )


@jit
def _write_wall(match: Match, owner: int, inputs: Floats) -> None:
    """The strength of each row of one side's wall, then of the rows that matter most now."""
    sight, columns = look(match, owner), int(match.setup.block_columns)
    shooter_y = 1.0 * match.paddles[1 - owner].y
    total, weakest, least = 0.0, 0, 1.0
    for row in range(ROWS):
        strength = min(row_health(match.blocks, owner, columns, row) * (1 / FULL_ROW), 1.0)
        inputs[row] = strength
        total += strength
        if strength < least:
            weakest, least = row, strength
    inputs[ROWS] = total / ROWS
    inputs[ROWS + 1] = inputs[row_at(impact_y(sight))]
    inputs[ROWS + 2] = inputs[row_at(shooter_y)]
    inputs[ROWS + 3] = least
    inputs[ROWS + 4] = _scaled(row_middle(weakest), HALF_WIDTH)
    inputs[ROWS + 5] = _scaled(row_middle(weakest) - shooter_y, HALF_WIDTH)
