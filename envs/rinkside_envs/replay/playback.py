"""Plays a replay: the commands run through the rules, and each snapshot overrules the result."""

import bisect
import itertools

import numpy as np

from rinkside_envs.replay.recording import LocalSimulation, Replay, restore


class Playback:
    """`board` shows the match after `tick` ticks, the same by whichever way it got there."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._local = LocalSimulation(replay.game)
        self._span_ends = list(itertools.accumulate(span.ticks for span in replay.spans))
        self._tick_rate = replay.game.info.tick_rate
        self.board = self._local.board
        self.names = replay.names
        self.seconds = replay.ticks / self._tick_rate
        self.tick = -1
        self.go_to(0)

    def seek(self, seconds: float) -> None:
        self.go_to(round(seconds * self._tick_rate))

    def go_to(self, tick: int) -> None:
        replay, local = self._replay, self._local
        tick = min(max(tick, 0), replay.ticks)
        after = bisect.bisect_right(replay.snapshots, tick, key=lambda snapshot: snapshot.tick)
        snapshot = replay.snapshots[after - 1]
        if not snapshot.tick <= self.tick <= tick:
            restore(local.arrays, snapshot.state)
            self.tick = snapshot.tick
        while self.tick < tick:
            span = bisect.bisect_right(self._span_ends, self.tick)
            stop = min(self._span_ends[span], tick)
            local.commands[0] = np.frombuffer(replay.spans[span].commands, local.commands.dtype)
            local.advance(stop - self.tick)
            self.tick = stop
