"""Keeps track of each worker's trouble, and ends a run whose worker cannot go on."""

import logging
from collections import Counter

from rinkside_proto.errors import GameError
from rinkside_rl.rollout.messages import Fragment

MAX_CRASHES = 3  # of one worker, with no steps between them

log = logging.getLogger(__name__)


class WorkerHealth:
    def __init__(self) -> None:
        self.troubles: dict[int, str] = {}  # by worker; empty for one that is playing again
        self.realtime: set[int] = set()  # the workers whose games do not wait
        self._crashes: Counter[int] = Counter()

    def note(self, worker: int, fragment: Fragment) -> None:
        if fragment.failure:
            raise fragment.failure
        self._crashes[worker] = 0 if fragment.batches else self._crashes[worker] + fragment.crashed
        if self._crashes[worker] >= MAX_CRASHES:
            raise GameError(f"a worker died {MAX_CRASHES} times in a row: {fragment.trouble}")
        if fragment.trouble != self.troubles.get(worker, ""):
            log.warning("worker %d: %s", worker, fragment.trouble or "playing again")
            self.troubles[worker] = fragment.trouble
        (self.realtime.add if fragment.realtime else self.realtime.discard)(worker)

    def lines(self) -> list[str]:
        return [f"worker {worker}: {text}" for worker, text in self.troubles.items() if text]
