"""The built-in bots. Like a client, each gives one command a decision and sees only the board."""

from rinkside_envs.jit import jit
from rinkside_envs.polypuck import goap
from rinkside_envs.polypuck.rules import (
    DECISION_TICKS,
    HALF_LENGTH,
    RANDOM_BOT,
    ROWS,
    SIDES,
    Ability,
    Bot,
)
from rinkside_envs.polypuck.sight import Point, Sight, look, strike, write_command
from rinkside_envs.polypuck.state import Match, Record
from rinkside_envs.rng import draw

CHASE_RANGE = 2.0  # cells in front of the home line; further out the chaser only shadows the puck

_ABILITIES = (Ability.NONE, Ability.DASH, Ability.FIREBALL)
_DRAWS = 3  # random numbers in one decision


@jit
def give_order(match: Match, seat: int, order: Record) -> None:
    """Write the command of the bot that holds this seat."""
    bot, sight = int(match.seats[seat].holder), look(match, seat)
    target, ability = sight.paddle, Ability.NONE
    if bot == Bot.RANDOM:
        decision = int(match.clock.tick) // DECISION_TICKS
        target, ability = _random(match.setup.seed, SIDES * match.pair + seat, decision)
    elif bot == Bot.CHASER:
        target, ability = _chaser(sight), Ability.FIREBALL
    elif bot == Bot.KEEPER:
        target = _keeper(sight)
    elif bot == Bot.GOAP:
        target, ability = goap.decide(match, seat, sight)
    write_command(order, seat, target, ability.value)


@jit
def _random(seed: float, seat: int, decision: int) -> tuple[Point, Ability]:
    stream, index = RANDOM_BOT + seat, decision * _DRAWS
    x = -HALF_LENGTH * draw(seed, stream, index)
    y = ROWS * (draw(seed, stream, index + 1) - 0.5)
    return Point(x, y), _ABILITIES[int(len(_ABILITIES) * draw(seed, stream, index + 2))]


@jit
def _chaser(sight: Sight) -> Point:
    """Go to where the puck is now, unless that would knock it backwards."""
    if sight.puck.x < sight.paddle.x:
        return Point(sight.home_x, sight.home_y)
    if sight.puck.x < sight.home_x + CHASE_RANGE:
        return sight.puck
    return Point(sight.home_x, sight.puck.y)


@jit
def _keeper(sight: Sight) -> Point:
    return strike(sight) if sight.velocity.x < 0 else Point(sight.home_x, sight.home_y)
