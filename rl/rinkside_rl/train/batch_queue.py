"""Decides which batches make the next update."""

from collections.abc import Collection

from rinkside_rl.model.batch import Batch
from rinkside_rl.rollout.results import Totals

MAX_LAG = 2  # updates; an older batch is dropped
# An update waits for this share of the requests that are out. With less, a quick learner would
# finish several updates during each fragment, and most fragments would arrive too old.
QUORUM = 2 / 3


class BatchQueue:
    def __init__(self, max_seconds: float) -> None:
        self.delivered: dict[int, int] = {}  # the update at each worker's last batch
        self._max_seconds = max_seconds
        self._pending: list[Batch] = []
        self._fragments = 0  # that the pending batches came in
        self._emptied_at = 0.0

    def add(self, worker: int, batches: list[Batch], version: int, updates: int) -> Totals:
        """Returns what there is to count."""
        self.delivered[worker] = updates
        counts = Totals(fragments=1, steps_sampled=sum(batch.steps for batch in batches))
        if updates - version > MAX_LAG:
            counts["fragments_dropped"] = 1
        else:
            counts["lag"] = updates - version
            self._pending, self._fragments = self._pending + batches, self._fragments + 1
        return counts

    def ready(self, size: int, updates: int, seconds: float, realtime: set[int]) -> list[Batch]:
        """All that has arrived, once that is enough for an update of this size."""
        active = [w for w, update in self.delivered.items() if updates - update <= 2 * MAX_LAG]
        requests = len(active) + len(realtime.intersection(active))
        full = sum(batch.size for batch in self._pending) >= size
        overdue = seconds - self._emptied_at >= self._max_seconds
        return self._pending if (full or overdue) and self._fragments >= QUORUM * requests else []

    def drop(self, indices: Collection[int]) -> None:
        self._pending = [batch for index, batch in enumerate(self._pending) if index not in indices]
        self._fragments = min(self._fragments, len(self._pending))

    def empty(self, seconds: float) -> None:
        self._pending, self._fragments, self._emptied_at = [], 0, seconds
