"""Finds out whether the matches in one process of a game affect each other.

Two matches are played in one process, and again in two. Both ways get the same seeds and the same
random actions, and must show the same state after every step.
"""

import contextlib
import dataclasses
import time
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from rinkside_envs.connection import Connection, Endpoint
from rinkside_envs.env import Env
from rinkside_envs.external import external_game
from rinkside_envs.game import Ints
from rinkside_envs.link_group import LinkGroup
from rinkside_envs.random_controller import RandomController
from rinkside_proto import Link
from rinkside_proto.limits import MAX_WHOLE_NUMBER
from rinkside_proto.table import Board, as_values

MIN_STEPS, MAX_STEPS = 200, 2_000
MIN_MATCHES = 2  # in each slot, so that one starts while the other runs
USUAL_SECONDS, THOROUGH_SECONDS = 2.0, 10.0
TOLERANCE = 1e-4


class Comparison(NamedTuple):
    difference: str  # the first value that differed; empty if none did
    steps: int
    silent_terms: tuple[str, ...] = ()  # that were never earned, and so were not compared


def compare(
    endpoint: Endpoint, together: bool, lag: int, thorough: bool, least_steps: int = 0
) -> Comparison:
    """The second match starts `lag` steps after the first.

    Without `together`, both ways use two processes, which shows whether the game replays at all.
    A `thorough` comparison waits for every reward term to be earned.
    """
    with contextlib.ExitStack() as stack:
        links = [_open(stack, endpoint, shared) for shared in (False, together)]
        plays = [_Play(link, lag) for link in links]
        deadline = time.monotonic() + (THOROUGH_SECONDS if thorough else USUAL_SECONDS)
        while plays[0].steps < least_steps or not (
            plays[0].has_played_enough(thorough) or time.monotonic() > deadline
        ):
            for play in plays:
                play.step()
            if difference := next(_differences(links[0].board, links[1].board, plays[0].begun), ""):
                return Comparison(difference, plays[0].steps)
        return Comparison("", plays[0].steps, plays[0].silent_terms)


def _open(stack: contextlib.ExitStack, endpoint: Endpoint, shared: bool) -> Link:
    def launch(matches: int) -> Link:
        return stack.enter_context(Connection(dataclasses.replace(endpoint, matches=matches)).job())

    return launch(2) if shared else LinkGroup([launch(1), launch(1)])


def _differences(one: Board, other: Board, slots: slice) -> Iterator[str]:
    for name, records in one.items():
        ours, theirs = (as_values(each[slots]) for each in (records, other[name]))
        if not np.array_equal(ours, theirs):
            differs = ~np.isclose(ours, theirs, TOLERANCE, TOLERANCE)
            flags = differs.reshape(-1, ours.shape[-1]).any(0)
            yield from (f"{name}.{each}" for each in compress(records.dtype.names or (), flags))


class _Play:
    """Every seat plays at random, apart from the first match's rivals if the game has a bot."""

    def __init__(self, link: Link, lag: int) -> None:
        game, self._rng = external_game(link.game), np.random.default_rng(0)
        self._env, self._lag = Env(game, link), lag
        self._player = {
            role: RandomController(own, self._rng) for role, own in game.by_role.items()
        }
        self._due: Ints = self._env.slots[:1]
        self.steps, self._matches = 0, np.zeros(2, int)
        self._fired = np.zeros(len(game.rewards), bool)
        self.begun = slice(1)

    def has_played_enough(self, thorough: bool) -> bool:
        enough = self.steps >= MIN_STEPS and int(self._matches.min()) >= MIN_MATCHES
        return (enough and not (thorough and self.silent_terms)) or self.steps >= MAX_STEPS

    @property
    def silent_terms(self) -> tuple[str, ...]:
        return tuple(np.compress(~self._fired, [*self._env.game.rewards]).tolist())

    def step(self) -> None:
        env = self._env
        if self.steps == self._lag:
            self._due, self.begun = np.append(self._due, env.slots[1:]), slice(2)
        for slot in self._due[:, None]:
            rival = env.game.info.strongest_bot if slot == 0 else None
            seed = self._rng.integers(MAX_WHOLE_NUMBER, size=1)
            env.begin(slot, seed, rival or self._player, player=self._player)
        self._due = env.step()
        self.steps += 1
        self._matches[self._due] += 1
        self._fired |= env.terms[env.players.slots < self.begun.stop].any(0)
