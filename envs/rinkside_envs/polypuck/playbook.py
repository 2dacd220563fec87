"""What the `goap` bot can know, want and do."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from rinkside_envs.polypuck.planner import Action, Condition, Goal, choose_plan

# The blackboard: what the bot senses before each decision.
INCOMING = 1 << 0  # the puck is moving towards our goal
BEHIND = 1 << 1  # the puck is between the paddle and our goal
IN_REACH = 1 << 2  # walking gets the paddle to the puck's path in time
LINED_UP = 1 << 3  # the paddle is on the puck's path
PUCK_IN_SIGHTS = 1 << 4  # a fireball would meet the puck
GAP_IN_SIGHTS = 1 << 5  # a fireball would hit the weakest row of the rival's wall
DASH_READY = 1 << 6
FIREBALL_READY = 1 << 7
DESPERATE = 1 << 8  # the mood
BLACKBOARDS = 1 << 9

# What only actions bring about.
PUCK_STOPPED = 1 << 9
WALL_HIT = 1 << 10
PATH_CLEARED = 1 << 11


class Move(IntEnum):
    GUARD = 0
    INTERCEPT = 1
    DASH = 2
    FALL_BACK = 3
    STRIKE = 4
    SHOOT_PUCK = 5
    TAKE_AIM = 6
    SHOOT_WALL = 7
    SIDESTEP = 8


ACTIONS = (
    Action(Move.INTERCEPT, Condition(INCOMING | IN_REACH), Condition(LINED_UP), cost=1),
    Action(Move.DASH, Condition(INCOMING | DASH_READY), Condition(IN_REACH, DASH_READY), cost=2),
    Action(Move.FALL_BACK, Condition(INCOMING | DESPERATE), Condition(IN_REACH), cost=5),
    Action(Move.STRIKE, Condition(INCOMING | LINED_UP), Condition(PUCK_STOPPED), cost=1),
    Action(
        Move.SHOOT_PUCK,
        Condition(FIREBALL_READY | PUCK_IN_SIGHTS),
        Condition(PUCK_STOPPED, FIREBALL_READY),
        cost=3,
    ),
    Action(Move.TAKE_AIM, Condition(FIREBALL_READY, INCOMING), Condition(GAP_IN_SIGHTS), cost=2),
    Action(
        Move.SHOOT_WALL,
        Condition(FIREBALL_READY | GAP_IN_SIGHTS),
        Condition(WALL_HIT, FIREBALL_READY),
        cost=1,
    ),
    Action(Move.SIDESTEP, Condition(BEHIND), Condition(PATH_CLEARED), cost=1),
)

GOALS = (  # most urgent first
    Goal("let a rebound out", when=Condition(BEHIND), wants=Condition(PATH_CLEARED)),
    Goal("defend", when=Condition(INCOMING), wants=Condition(PUCK_STOPPED)),
    Goal("breach their wall", when=Condition(false=DESPERATE), wants=Condition(WALL_HIT)),
)


def first_moves() -> NDArray[np.uint8]:
    """The first move of the plan for every blackboard. With no plan the bot guards its goal.

    The bot plans afresh at each decision, so it never needs the rest of a plan.
    """
    plans = (choose_plan(facts, GOALS, ACTIONS) for facts in range(BLACKBOARDS))
    return np.array([plan[0].move if plan else Move.GUARD for plan in plans], np.uint8)
