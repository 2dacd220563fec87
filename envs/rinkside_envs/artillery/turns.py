"""A turn, tick by tick: the player has control, the shell flies, the bodies settle.

The game also runs a pathfinder for whoever has the turn, as an engine's navigation agent would,
and publishes its next edge in the channel `route`.
"""

from rinkside_envs.artillery import rules
from rinkside_envs.artillery.bazooka import explode, fire
from rinkside_envs.artillery.body import jump, move
from rinkside_envs.artillery.navigation import (
    ANY_EDGE,
    EVERYWHERE,
    UNREACHABLE,
    feet_at,
    search,
    spot_under,
    survey,
)
from rinkside_envs.artillery.rules import SEATS, Edge, Mode, Stage, Stance
from rinkside_envs.artillery.state import Controls, Match, Record
from rinkside_envs.jit import jit
from rinkside_proto.table import CLIENT, End


@jit
def begin_turn(match: Match, chart: Record) -> None:
    turn, route, seat = match.turn, match.route, int(match.turn.seat)
    turn.stage, turn.stage_ticks, turn.load = Stage.CONTROL.value, 0, 0
    turn.allowance = rules.ALLOWANCES[int(match.setup.mode)]
    match.shell.flight_ticks = route.edge = route.distance = 0
    match.seats[seat].acting = 1
    if match.setup.mode == Mode.DUEL.value:  # a drill's only turn follows the opening's search
        survey(chart, match.terrain)
        if match.seats[seat].holder == CLIENT:
            rival = spot_under(match.terrain, match.bodies[1 - seat])
            search(chart, EVERYWHERE, rival, ANY_EDGE)
    if turn.allowance and match.seats[seat].holder == CLIENT:
        _update_route(match, chart)


@jit
def control(match: Match, chart: Record, controls: Controls) -> None:
    """One tick of the stage in which the player has control."""
    turn, seat = match.turn, int(match.turn.seat)
    body, mode = match.bodies[seat], int(match.setup.mode)
    mobile = turn.allowance > 0 and not turn.load
    match.score[seat].jumps += jump(body, controls.jump and mobile)
    before, reach = body.x, min(rules.WALK_SPEED, turn.allowance) * mobile
    move(match.terrain, body, min(max(controls.walk * rules.WALK_SPEED, -reach), reach))
    left = turn.allowance - abs(body.x - before)
    turn.allowance = left if left > 1e-4 else 0  # rounding would leave a step too small to take
    standing = body.stance == Stance.STANDING.value
    if standing and mobile:
        _update_route(match, chart)
    if mode != Mode.MOVE_DRILL.value:
        _work_bazooka(match, controls.aim, controls.fire and standing)
    elif standing and _has_arrived(match):
        _finish(match, seat, 1)
    if turn.stage == Stage.CONTROL.value and turn.stage_ticks >= rules.TURN_LENGTHS[mode]:
        _enter(match, Stage.SETTLING.value)


@jit
def wait(match: Match) -> bool:
    """One tick of a shell's flight or of what follows. Says whether the next turn is due."""
    turn, seat = match.turn, int(match.turn.seat)
    if turn.stage == Stage.FLIGHT.value:
        if turn.stage_ticks >= match.shell.flight_ticks:
            explode(match, seat)
            _enter(match, Stage.SETTLING.value)
        return False
    settled = int(turn.tick) % rules.DECISION_TICKS == 0  # so a turn starts with a whole decision
    for each in range(SEATS):
        move(match.terrain, match.bodies[each], 0.0)
        settled &= match.bodies[each].stance == Stance.STANDING.value
    if not settled:
        return False
    own, rival = match.score[seat], match.score[1 - seat]
    if match.setup.mode != Mode.DUEL.value:
        _finish(match, seat, 1 if own.hits else -1)
    elif not (own.health and rival.health) or turn.number + 1 >= match.setup.turns:
        _finish(match, seat, int(own.health > rival.health) - int(own.health < rival.health))
    else:
        turn.number, turn.seat = turn.number + 1, 1 - seat
    return match.setup.end == End.RUNNING.value


@jit
def _work_bazooka(match: Match, aim: float, loading: bool) -> None:
    turn, seat = match.turn, int(match.turn.seat)
    body = match.bodies[seat]
    body.aim = min(max(body.aim + aim * rules.AIM_SPEED, rules.MIN_AIM), rules.MAX_AIM)
    if loading:
        turn.load = min(turn.load + 1, rules.FULL_LOAD_TICKS)
    elif turn.load >= rules.MIN_LOAD_TICKS:
        fire(match, seat)
        _enter(match, Stage.FLIGHT.value)
    else:
        turn.load = 0


@jit
def _has_arrived(match: Match) -> bool:
    return spot_under(match.terrain, match.bodies[0]) == spot_under(match.terrain, match.bodies[1])


@jit
def _update_route(match: Match, chart: Record) -> None:
    """Publish the next edge from where the character stands, and credit it with the way made."""
    route, seat = match.route, int(match.turn.seat)
    spot = spot_under(match.terrain, match.bodies[seat])
    step = chart.steps[spot]
    route.edge = min(max(step.edge, 0), Edge.DOUBLE_JUMP.value)
    route.from_x, route.from_y = route.to_x, route.to_y = feet_at(spot)
    if route.edge:
        route.to_x, route.to_y = feet_at(int(step.spot))
    if 0 <= step.cost < UNREACHABLE:
        if route.distance:
            match.score[seat].progress += route.distance - step.cost
        route.distance = step.cost


@jit
def _enter(match: Match, stage: int) -> None:
    turn, seat = match.turn, int(match.turn.seat)
    turn.stage, turn.stage_ticks, turn.load = stage, 0, 0
    match.seats[seat].acting = match.bodies[seat].jump_held = 0


@jit
def _finish(match: Match, seat: int, result: int) -> None:
    match.setup.end = End.FINISHED.value
    match.seats[seat].result, match.seats[1 - seat].result = result, -result
    match.seats[seat].acting = 0
