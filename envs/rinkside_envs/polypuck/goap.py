"""The `goap` bot: sense the blackboard, look up the plan for it, carry out the first move."""

import math

from rinkside_envs.jit import jit
from rinkside_envs.polypuck import playbook
from rinkside_envs.polypuck.blocks import row_at, row_middle, weakest_row
from rinkside_envs.polypuck.playbook import Move
from rinkside_envs.polypuck.rules import (
    FIREBALL_RADIUS,
    FIREBALL_SPEED,
    PUCK_RADIUS,
    Ability,
    Mood,
)
from rinkside_envs.polypuck.sight import CONTACT, Point, Sight, crossing, slack, strike
from rinkside_envs.polypuck.state import Match
from rinkside_envs.polypuck.steering import steer

LINED_UP_GAP = 0.5  # cells off the puck's path
REACH_SECONDS = 0.08  # how late the paddle's centre may be, given that its edge arrives sooner
FALL_BACK_DEPTH = 3.0  # cells behind the home line
GUARD_SHADE = 0.3  # how far to lean from its own place towards the puck's likely return
SIDESTEP_GAP = 2 * CONTACT  # cells

_NO_ROW = -1
_FIRST_MOVES = playbook.first_moves()


@jit
def decide(match: Match, seat: int, sight: Sight) -> tuple[Point, Ability]:
    columns = int(match.setup.block_columns)
    gap_row = _NO_ROW
    if match.clock.tick >= match.ready_at[seat].fireball:  # no other plan needs this search
        gap_row = weakest_row(match.blocks, 1 - seat, columns, sight.paddle.y)
    move = _FIRST_MOVES[sense(match, seat, sight, gap_row)]
    wish = _destination(move, sight, gap_row)
    return steer(match.blocks, seat, columns, sight.paddle, wish), _ability(move)


@jit
def sense(match: Match, seat: int, sight: Sight, gap_row: int) -> int:
    tick, ready_at, paddle = match.clock.tick, match.ready_at[seat], sight.paddle
    meeting = crossing(sight, sight.home_x)
    return (
        playbook.INCOMING * (sight.velocity.x < 0)
        | playbook.BEHIND * (sight.puck.x < paddle.x)
        | playbook.IN_REACH * (slack(sight, sight.home_x, meeting) > -REACH_SECONDS)
        | playbook.LINED_UP * (abs(crossing(sight, paddle.x).y - paddle.y) < LINED_UP_GAP)
        | playbook.PUCK_IN_SIGHTS * _puck_in_sights(sight)
        | playbook.GAP_IN_SIGHTS * (row_at(paddle.y) == gap_row)
        | playbook.DASH_READY * (tick >= ready_at.dash)
        | playbook.FIREBALL_READY * (tick >= ready_at.fireball)
        | playbook.DESPERATE * (match.moods[seat].mood == Mood.DESPERATE.value)
    )


@jit
def _puck_in_sights(sight: Sight) -> bool:
    if sight.velocity.x > 0:
        return False
    seconds = (sight.puck.x - sight.paddle.x) / (FIREBALL_SPEED - sight.velocity.x)
    miss = sight.puck.y + sight.velocity.y * seconds - sight.paddle.y
    return seconds > 0 and abs(miss) < (PUCK_RADIUS + FIREBALL_RADIUS) / 2


@jit
def _destination(move: int, sight: Sight, gap_row: int) -> Point:
    home_x, paddle = sight.home_x, sight.paddle
    meeting = crossing(sight, home_x)
    if move == Move.STRIKE:
        return strike(sight)
    if move == Move.FALL_BACK:
        return Point(home_x - FALL_BACK_DEPTH, crossing(sight, home_x - FALL_BACK_DEPTH).y)
    if move == Move.TAKE_AIM or move == Move.SHOOT_WALL:
        return Point(home_x, row_middle(gap_row))
    if move == Move.SIDESTEP:
        seconds = (paddle.x - sight.puck.x) / abs(sight.velocity.x)
        exit_y = sight.puck.y + sight.velocity.y * seconds
        if abs(paddle.y - exit_y) < SIDESTEP_GAP:
            return Point(paddle.x, exit_y + math.copysign(SIDESTEP_GAP, paddle.y - exit_y))
        return Point(home_x, paddle.y)
    if sight.velocity.x > 0:
        return Point(home_x, sight.home_y + GUARD_SHADE * meeting.y)
    return Point(home_x, meeting.y)


@jit
def _ability(move: int) -> Ability:
    if move == Move.DASH:
        return Ability.DASH
    if move == Move.SHOOT_PUCK or move == Move.SHOOT_WALL:
        return Ability.FIREBALL
    return Ability.NONE
