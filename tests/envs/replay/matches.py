"""Matches to make replays of."""

import copy

import numpy as np

from rinkside_envs.polypuck import GAME
from rinkside_envs.replay.recording import capture
from rinkside_envs.replay.simulate import simulate_match

FULL_LENGTH = {"goals_to_win": 99, "seconds": 120}


def noisy(seed=0):
    """A controller whose commands are all different, which is the worst case for a file's size."""
    random = np.random.default_rng(seed)

    def control(board, players, commands):
        count = len(players.slots)
        for axis in "xy":
            commands[axis][players] = board["puck"][axis][players.slots] + random.normal(size=count)
        commands["ability"][players] = random.integers(3, size=count)

    return control


def witnessed_match(seed=0, opponent="goap", options=FULL_LENGTH):
    """A replay, and the board that its player really saw, by tick."""
    seen, control = {}, noisy(seed)

    def witness(board, players, commands):
        seen[int(board["clock"]["tick"][0])] = capture(board)
        control(board, players, commands)

    return simulate_match(GAME, [witness, opponent], ["noisy", "rival"], seed, options), seen


def without_snapshots(replay):
    bare = copy.copy(replay)
    bare.snapshots = replay.snapshots[:1]
    return bare
