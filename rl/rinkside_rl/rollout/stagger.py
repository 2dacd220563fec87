"""Puts matches of one fixed length out of step with each other.

In step, they would fill each batch with just one part of a match, and the policy would forget the
other parts while it learned that one.
"""

import numpy as np

from rinkside_envs.env import Env
from rinkside_envs.game import Ints
from rinkside_proto import End
from rinkside_proto.deltas import NO_SLOTS


class Stagger:
    """If most first matches end together, the ones that follow are cut short at random moments."""

    def __init__(self, horizon: int, random: np.random.Generator) -> None:
        self._horizon = horizon
        self._random = random
        self._step = 0
        self._cuts: dict[int, list[int]] | None = None  # the slots, by step

    def due(self, ended: Ints, env: Env) -> Ints:
        """Call after every step, with the slots that it ended. Returns those to cut short now."""
        self._step += 1
        if self._cuts is None:
            if len(ended) > max(len(env.slots) / 2, 1):
                self._cuts = {}
                # A short match fits a fragment whole, and in real time a person may be playing.
                if self._step > self._horizon and not env.link.realtime:
                    waits = self._random.integers(1, self._step, len(ended))
                    for slot, wait in zip(ended.tolist(), waits.tolist(), strict=True):
                        self._cuts.setdefault(self._step + wait, []).append(slot)
            return NO_SLOTS
        if not (slots := self._cuts.pop(self._step, None)):
            return NO_SLOTS
        return np.array(slots, np.int32)[env.link.board["match"]["end"][slots] == End.RUNNING.value]
