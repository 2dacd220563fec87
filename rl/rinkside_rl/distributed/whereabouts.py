"""Where the parts of a run are, in words and as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rinkside_rl.distributed.placement import Placement, listed
from rinkside_rl.folder import LOG


@dataclass(frozen=True)
class Whereabouts:
    placement: Placement
    device: str  # and precision; empty while there is no learner
    learner_node: str
    workers: Mapping[str, int]  # those at work, by their node's address
    wanted: int  # workers
    down: int  # of those, the ones that have died or failed to start

    def __str__(self) -> str:
        if self.placement.on_laptop:
            return f"Learner: {self.device}. Workers: {self.wanted}."
        if not self.device:
            return f"Learner: waiting for a node with {listed(self.placement.learner_needs)} free."
        parts = [f"{count} on {node}" for node, count in sorted(self.workers.items())]
        if self.down:
            parts.append(f"{self.down} down (see {LOG})")
        if awaited := self.wanted - self.down - sum(self.workers.values()):
            parts.append(f"{awaited} starting or waiting for a free core")
        return f"Learner: {self.device} on {self.learner_node}. Workers: {', '.join(parts)}."

    def as_json(self) -> dict[str, Any]:
        return {"learner": self.learner_node if self.device else None, "workers": self.workers}
