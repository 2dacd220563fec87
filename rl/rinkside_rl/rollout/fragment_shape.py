"""How a worker divides its share of a batch: into matches at once, and steps in each.

A step of all matches has a fixed cost, which many matches share. But a fragment should be long, so
that an action's consequences are in it, and only a new launch changes the number of matches.
"""

import math

from rinkside_rl.rollout.messages import Assignment
from rinkside_rl.rollout.self_play import fewest_matches, players_per_match

FIRST_MATCHES = 16  # at most, until the game's pace is known
MIN_PLAYERS = 4  # however many workers there are; with fewer, a step is mostly its fixed cost
STEP_SECONDS = 0.005  # of all matches together; beside this, the fixed cost is small
RELAUNCH_FACTOR = 4  # a smaller change in the number of matches is not worth a launch
MAX_HORIZON = 256


def choose_matches(assignment: Assignment, playing: int, rate: float) -> int:
    """For a game that has `playing` matches at this rate, or 0 if it is yet to be launched."""
    config = assignment.config
    if config.matches:
        return config.matches
    players = players_per_match(assignment)
    affordable = max(rate * STEP_SECONDS, playing, FIRST_MATCHES)
    filling = assignment.steps / config.usual_horizon / max(players / 2, 1)  # the horizon may halve
    filling = max(filling, MIN_PLAYERS / players)
    wanted = max(min(filling, affordable, config.most_matches), fewest_matches(assignment))
    matches = 2 ** round(math.log2(wanted))
    worthwhile = max(matches, playing) >= RELAUNCH_FACTOR * min(matches, playing)
    return matches if not playing or worthwhile else playing


def choose_horizon(assignment: Assignment, rows: int) -> int:
    config = assignment.config
    shortest = config.usual_horizon // 2
    return config.horizon or min(max(math.ceil(assignment.steps / rows), shortest), MAX_HORIZON)
